#!lua flags=allow-oom
-- Run the small write ARGV on the key KEYS[1], even when Redis is at its maxmemory.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
