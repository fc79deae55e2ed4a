-- The number of entries in all the streams KEYS.
local total = 0
for _, stream in ipairs(KEYS) do
  total = total + redis.call('XLEN', stream)
end
return total
