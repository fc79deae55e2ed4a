#!lua flags=allow-oom
-- Take those of the leases KEYS that are free, or that were reserved for the caller.
-- ARGV: the caller's token, the reservation's token, milliseconds. Returns the keys taken.
local taken = {}
for _, key in ipairs(KEYS) do
  local holder = redis.call('GET', key)
  if not holder or holder == ARGV[2] then
    redis.call('SET', key, ARGV[1], 'PX', ARGV[3])
    taken[#taken + 1] = key
  end
end
return taken
