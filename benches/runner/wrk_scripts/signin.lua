-- Walks /authorize, /consent and /token for one agent after another, and adds each access token to a file.
-- The URL is the request at /authorize, and the body is the one for /token, with CODE in place of the code.
require("checked")

local tokens, agent, key_prefix, scope
local next_steps = {}

function init(arguments)
  tokens = assert(io.open(arguments[1], "a"))
  agent, key_prefix, scope = tonumber(arguments[2]), arguments[3], arguments[4]
end

-- One browser that repeats a request is shown the same one, so each has a state of its own.
local begun = 0
local function begin()
  begun = begun + 1
  return wrk.format("GET", wrk.path .. "&state=" .. agent .. "-" .. begun, nil, "")
end

function request()
  return table.remove(next_steps) or begin()
end

local function consent(page)
  local form = "decision=agent&scope=" .. scope .. "&agent_key=" .. key_prefix .. agent
  for name, value in page:gmatch('type="hidden" name="([^"]+)" value="([^"]+)"') do
    form = form .. "&" .. name .. "=" .. value
  end
  agent = agent + 1
  return wrk.format("POST", "/consent", nil, form)
end

function response(status, headers, body)
  local code = (headers["location"] or headers["Location"] or ""):match("[?&]code=([^&]+)")
  if code then
    table.insert(next_steps, wrk.format("POST", "/token", nil, (wrk.body:gsub("CODE", { CODE = code }))))
  elseif status == 200 and body:find('action="/consent"', 1, true) then
    table.insert(next_steps, consent(body))
  else
    tokens:write(body:match('"access_token":%s*"([^"]+)"') or "", "\n")
    check(status, body)
  end
end
