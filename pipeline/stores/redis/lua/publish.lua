-- Add entries to the event streams KEYS, unless that would take their length past the limit ARGV[1].
-- ARGV[2] is how many there are. ARGV[3] has, for each, a stream's index from 0 (one byte), a length
-- (four bytes) and the event. Returns the backlog if they do not fit, else -1.
local backlog = 0
for _, stream in ipairs(KEYS) do
  backlog = backlog + redis.call('XLEN', stream)
end
if backlog > 0 and backlog + tonumber(ARGV[2]) > tonumber(ARGV[1]) then
  return backlog
end
local at = 1
for _ = 1, tonumber(ARGV[2]) do
  local stream, event
  stream, event, at = struct.unpack('>BI4c0', ARGV[3], at)
  redis.call('XADD', KEYS[stream + 1], '*', 'event', event)
end
return -1
