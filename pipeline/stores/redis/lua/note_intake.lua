-- Add a batch of weight ARGV[1] to the intake stream KEYS[1], which then lasts ARGV[2] seconds.
-- An entry is one pair: the running total before the batch, and after it.
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local before = last and last[2][2] or 0
redis.call('XADD', KEYS[1], '*', before, before + ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
