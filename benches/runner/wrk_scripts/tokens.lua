-- Sends each request with one of the bearer tokens in a file, taken "at-random" or "in-turn".
require("checked")

local requests, in_turn, sent = {}, false, 0

function init(arguments)
  for token in io.lines(arguments[1]) do
    wrk.headers["Authorization"] = "Bearer " .. token
    requests[#requests + 1] = wrk.format()
  end
  in_turn = arguments[2] == "in-turn"
  -- Or every round would call the same connections.
  math.randomseed(tonumber(os.getenv("BENCH_PREFIX"):sub(1, 7), 16))
end

function request()
  sent = sent + 1
  return requests[in_turn and sent % #requests + 1 or math.random(#requests)]
end
