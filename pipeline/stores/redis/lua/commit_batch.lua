-- Take a batch of events off the streams and store all that came of it, or do nothing.
--
-- ARGV[1] is the plan, as JSON; `Plan` in event_streams.py names the keys. Binary values follow
-- in ARGV, and the plan gives their positions.
-- Returns 'fenced', or for each project the ids that it has seen before. If there are none, the
-- batch is committed. Redis keeps a script's earlier writes after an error, so checks come first.
local plan = cjson.decode(ARGV[1])

for _, lease in ipairs(KEYS) do
  if redis.call('GET', lease) ~= plan.token then
    return 'fenced'
  end
end

local function kept_key(project, id)
  return project.kept_prefix .. string.sub(id, -3)
end

local repeats, any = {}, false
for p, project in ipairs(plan.projects) do
  local found = {}
  for _, generation in ipairs(project.seen) do
    for i, known in ipairs(redis.call('SMISMEMBER', generation, unpack(project.ids))) do
      if known == 1 then found[#found + 1] = project.ids[i] end
    end
  end
  for _, id in ipairs(project.kept) do
    if redis.call('SISMEMBER', kept_key(project, id), id) == 1 then found[#found + 1] = id end
  end
  repeats[p] = found
  any = any or #found > 0
end
if any then
  return repeats
end

-- When the newer of two generations is full, it replaces the older.
local function rotate(generations, size, limit)
  if size >= limit then
    redis.call('UNLINK', generations[2])
    redis.call('RENAME', generations[1], generations[2])
  end
end

for _, project in ipairs(plan.projects) do
  redis.call('SADD', project.seen[1], unpack(project.ids))
  rotate(project.seen, redis.call('SCARD', project.seen[1]), plan.max_ids)
  for _, id in ipairs(project.kept) do
    redis.call('SADD', kept_key(project, id), id)
  end
  for episode, at in pairs(project.states) do
    redis.call('HSET', project.episodes[1], episode, ARGV[at])
  end
  rotate(project.episodes, redis.call('HLEN', project.episodes[1]), plan.max_episodes)
  for stream, at in pairs(project.batches) do
    redis.call('XADD', stream, '*', 'batch', ARGV[at])
  end
end

for _, command in ipairs(plan.commands) do
  redis.call(unpack(command))
end
return {}
