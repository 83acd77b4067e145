-- One instance's exchange with the shared ledger. Running it twice, or after a later one of the
-- same instance, changes no total: every write names its token, and a settled token stays settled.
--
-- leases:  instance or token -> when it lapses      (sorted set)
-- settled: token -> when it was settled, unique     (sorted set)
-- entries: instance or token -> its JSON            (hash)
-- Times are microseconds on Redis's clock, so the instances' clocks need not agree.
local leases, settled, entries = KEYS[1], KEYS[2], KEYS[3]
local request = cjson.decode(ARGV[1])
local lease, cursor = tonumber(ARGV[2]), tonumber(ARGV[3])

-- Longer than any sample is trusted by default, so a new instance learns what its first has missed.
local HISTORY, MOST_SETTLED = 180e6, 4096

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]

local function forget(set, names)
  for _, name in ipairs(names) do
    redis.call('ZREM', set, name)
    redis.call('HDEL', entries, name)
  end
end

local function hold(name, entry)
  redis.call('ZADD', leases, now + lease, name)
  redis.call('HSET', entries, name, entry)
end

local function read(set, from)
  local found, rows = redis.call('ZRANGEBYSCORE', set, from, '+inf', 'WITHSCORES'), {}
  for i = 1, #found, 2 do
    local entry = redis.call('HGET', entries, found[i])
    if entry then
      rows[#rows + 1] = {found[i], tonumber(found[i + 1]), entry}
    end
  end
  return rows
end

forget(leases, redis.call('ZRANGEBYSCORE', leases, '-inf', now))
forget(settled, redis.call('ZRANGEBYSCORE', settled, '-inf', now - HISTORY))
forget(settled, redis.call('ZRANGE', settled, 0, -MOST_SETTLED - 1))

local remembered = redis.call('ZSCORE', leases, request.instance)
  and redis.call('HEXISTS', entries, request.instance) == 1
if request.member == cjson.null then
  forget(leases, {request.instance})
else
  hold(request.instance, request.member)
end

local stamp = tonumber(redis.call('ZRANGE', settled, -1, -1, 'WITHSCORES')[2]) or 0
-- A cursor ahead of both the log and the clock is from a server whose clock was ahead of this one.
if cursor > math.max(stamp, now) then
  cursor = 0
end

for token, entry in pairs(request.settle) do
  if not redis.call('ZSCORE', settled, token) then
    stamp = math.max(stamp + 1, now)
    redis.call('ZREM', leases, token)
    redis.call('ZADD', settled, stamp, token)
    redis.call('HSET', entries, token, entry)
  end
end

-- Reserving, renewing and registering again after a loss are the same step.
for token, entry in pairs(request.reserve) do
  if not redis.call('ZSCORE', settled, token) then
    hold(token, entry)
  end
end

for _, key in ipairs(KEYS) do
  redis.call('PEXPIRE', key, math.floor((HISTORY + lease) / 1000))
end
return {now, stamp, remembered and 1 or 0, read(leases, '-inf'), read(settled, cursor + 1)}
