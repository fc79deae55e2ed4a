-- Give stages work for the project ARGV[1], and wake the dispatchers if any had none for it.
-- KEYS: the ticket counter, the wake stream, then each stage's `due` hash.
local ticket = redis.call('INCR', KEYS[1])
local fresh = 0
for i = 3, #KEYS do
  fresh = fresh + redis.call('HSET', KEYS[i], ARGV[1], ticket)
end
if fresh > 0 then
  redis.call('XADD', KEYS[2], 'MAXLEN', 1, '*', 'due', ARGV[1])
end
