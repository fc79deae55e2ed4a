#!lua flags=no-writes
-- How many of the oldest entries of each stream in KEYS make one batch.
-- ARGV: the most entries of one stream, and the most bytes of all. Each stream gets an equal share
-- of the bytes, and at least one entry while any are left. Then, optionally, where each starts.
local limit, left = tonumber(ARGV[1]), tonumber(ARGV[2])
local share = left / #KEYS
local counts = {}
for i, stream in ipairs(KEYS) do
  local count, bytes, start, page = 0, 0, ARGV[i + 2] or '-', 1
  while left > 0 and bytes < share and count < limit do
    local entries = redis.call('XRANGE', stream, start, '+', 'COUNT', math.min(page, limit - count))
    for _, entry in ipairs(entries) do
      if bytes >= share then break end
      count = count + 1
      for _, word in ipairs(entry[2]) do bytes = bytes + #word end
    end
    if #entries < page then break end
    start, page = '(' .. entries[page][1], math.min(page * 4, 16)
  end
  counts[i], left = count, left - bytes
end
return counts
