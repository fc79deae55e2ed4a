-- Remove from the hash KEYS[1] each field that has not changed since the caller read it.
-- ARGV: pairs of a field and the value that was read.
for i = 1, #ARGV, 2 do
  if redis.call('HGET', KEYS[1], ARGV[i]) == ARGV[i + 1] then
    redis.call('HDEL', KEYS[1], ARGV[i])
  end
end
