-- Make the stream KEYS[1] anew, with the same ids in the same order. KEYS[2] is scratch.
-- ARGV: for each entry to change, its id, the number of words that follow, then its new fields and
-- values; with none, it is dropped. XDEL would not do: it marks an entry and keeps its bytes.
local changes, at = {}, 1
while at <= #ARGV do
  local words = tonumber(ARGV[at + 1])
  changes[ARGV[at]] = {unpack(ARGV, at + 2, at + 1 + words)}
  at = at + 2 + words
end
if redis.call('EXISTS', KEYS[1]) == 0 then
  return
end

redis.call('RENAME', KEYS[1], KEYS[2])
local start = '-'
repeat
  local entries = redis.call('XRANGE', KEYS[2], start, '+', 'COUNT', 500)
  for _, entry in ipairs(entries) do
    local fields = changes[entry[1]] or entry[2]
    if #fields > 0 then
      redis.call('XADD', KEYS[1], entry[1], unpack(fields))
    end
    start = '(' .. entry[1]
  end
until #entries == 0
redis.call('DEL', KEYS[2])
