-- Give each lease in KEYS that still holds its token ARGV[1] more milliseconds; 0 releases it.
-- The tokens follow in ARGV, in the order of KEYS.
for i, key in ipairs(KEYS) do
  if redis.call('GET', key) == ARGV[i + 1] then
    redis.call('PEXPIRE', key, ARGV[1])
  end
end
