#!lua flags=allow-oom
-- Give stages work for the project ARGV[1]. If a stage had none for it, tell the job that holds the
-- stage, or if there is none the dispatchers.
-- KEYS: the ticket counter, the wake stream, then for each stage its `due` hash, its lease and
-- its list of notifications.
local ticket = redis.call('INCR', KEYS[1])
local unattended = false
for i = 3, #KEYS, 3 do
  if redis.call('HSET', KEYS[i], ARGV[1], ticket) == 1 then
    if redis.call('EXISTS', KEYS[i + 1]) == 0 then
      unattended = true
    elseif redis.call('EXISTS', KEYS[i + 2]) == 0 then
      redis.call('RPUSH', KEYS[i + 2], '')
      redis.call('EXPIRE', KEYS[i + 2], 2)
    end
  end
end
if unattended then
  redis.call('XADD', KEYS[2], 'MAXLEN', 1, '*', 'due', '')
end
