#!lua flags=allow-oom
-- Offer the archive its next position, if the stamp KEYS[1] agrees with it. Returns whether it does.
-- ARGV: the archive's identity and position.
local identity, offered, archived = unpack(redis.call('HMGET', KEYS[1], 'identity', 'offered', 'archived'))
local position = tonumber(ARGV[2])
if identity ~= ARGV[1] or tonumber(offered) < position or tonumber(archived) > position then
  return 0
end
redis.call('HSET', KEYS[1], 'offered', position + 1)
return 1
