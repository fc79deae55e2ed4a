-- How much waits in the event streams, and how much of that one project sent over HTTP.
-- KEYS: the project's intake stream, then the event streams. Returns the two numbers.
-- An intake entry is written after its events, so they are gone once only later ones are left.
local backlog, oldest = 0, math.huge
for i = 2, #KEYS do
  local length = redis.call('XLEN', KEYS[i])
  if length > 0 then
    backlog = backlog + length
    local id = redis.call('XRANGE', KEYS[i], '-', '+', 'COUNT', 1)[1][1]
    oldest = math.min(oldest, tonumber(string.match(id, '%d+')))
  end
end
if backlog == 0 then
  redis.call('UNLINK', KEYS[1])
  return {0, 0}
end

redis.call('XTRIM', KEYS[1], 'MINID', string.format('%d', oldest))
local first = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
if not first then
  return {backlog, 0}
end
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
return {backlog, last[2][2] - first[2][1]}
