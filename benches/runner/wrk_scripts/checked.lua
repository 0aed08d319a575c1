-- Checks every reply, and prints the totals as the last line of output, in JSON.
local expected = os.getenv("BENCH_EXPECTED")
local awaited = tonumber(os.getenv("BENCH_REPLIES") or "") -- if set, the run ends after so many, with no totals
local worker = nil -- wrk runs with one thread

wrk.method = "POST"
wrk.body = os.getenv("BENCH_BODY")
wrong = 0

local function holds(body, text)
  return body:find(text, 1, true) ~= nil
end

local function fail(reason)
  io.stderr:write(reason, "\n")
  os.exit(1)
end

function setup(thread)
  worker = thread
end

-- A search costs wrk most when its first character is common, hence the tail of "isError".
function check(status, body, forbidden)
  local spoiled = holds(body, 'Error":true') or (forbidden and holds(body, forbidden))
  if status ~= 200 or spoiled or not holds(body, expected) then
    wrong = wrong + 1
    first_wrong = first_wrong or (status .. " " .. body:sub(1, 300):gsub("%s", " "))
  end
  if awaited then
    awaited = awaited - 1
    if first_wrong then fail(first_wrong) end
    -- Stopping the thread would leave wrk to sleep out its duration.
    if awaited == 0 then os.exit(0) end
  end
end

function response(status, _, body)
  check(status, body)
end

function done(summary, latency)
  if awaited then fail("The replies did not all come in time.") end
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout + worker:get("wrong")
  print(worker:get("first_wrong") or "No reply was wrong.")
  print(string.format('{"replies":%d,"failed":%d,"microseconds":%d,"bytes":%d,"p99":%d}',
    summary.requests, failed, summary.duration, summary.bytes, latency:percentile(99)))
end
