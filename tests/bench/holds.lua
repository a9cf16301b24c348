-- wrk script: asks for the seats A1 to A<seats> of an event in turn, and counts the answers.
-- usage: wrk --threads 1 --script holds.lua URL -- EVENT SEATS
local requests, sent, threads = {}, 0, {}
statuses = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local seats = tonumber(args[2])
  for index = 1, math.max(seats, 1000) do
    local body = ('{"eventId":%d,"seatCode":"A%d"}'):format(args[1], (index - 1) % seats + 1)
    requests[index] = wrk.format("POST", "/api/bookings/holds", { ["X-User-Id"] = "buyer-" .. index }, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

-- Attempts a second, wins, wins a second, the 99th percentile in ms, and whatever was not 201 or 409.
function done(summary, latency)
  local counted, seconds, errors = threads[1]:get("statuses"), summary.duration / 1e6, summary.errors
  local won, lost = counted[201] or 0, counted[409] or 0
  local failed = summary.requests - won - lost + errors.connect + errors.read + errors.write + errors.timeout
  print(("result %.0f %d %.0f %.1f %d"):format(
    summary.requests / seconds, won, won / seconds, latency:percentile(99) / 1000, failed))
end
