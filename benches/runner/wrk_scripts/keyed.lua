-- Gives each request a new value for UNIQUE in its body, and the next of the bearer tokens in the arguments.
require("checked")

local prefix, tokens, sent = os.getenv("BENCH_PREFIX"), nil, 0

function init(arguments)
  tokens = arguments
end

function request()
  sent = sent + 1
  wrk.headers["Authorization"] = "Bearer " .. tokens[sent % #tokens + 1]
  return wrk.format(nil, nil, nil, (wrk.body:gsub("UNIQUE", prefix .. sent)))
end

function response(status, _, body)
  check(status, body, '"replayed":true')
end
