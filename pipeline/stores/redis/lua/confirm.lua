#!lua flags=allow-oom
-- Note in the stamp KEYS[1] that the archive has reached the position ARGV[1], if it was offered.
if redis.call('HGET', KEYS[1], 'offered') == ARGV[1] then
  redis.call('HSET', KEYS[1], 'archived', ARGV[1])
end
