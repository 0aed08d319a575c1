-- Spends each refresh token once: first those in the arguments, then each reply's successor.
require("checked")

local unspent = nil

function init(arguments)
  unspent = arguments
end

function request()
  local token = (table.remove(unspent, 1) or "none"):gsub("[^%w_.~-]", function(character)
    return string.format("%%%02X", character:byte())
  end)
  return wrk.format(nil, nil, nil, wrk.body .. "&refresh_token=" .. token)
end

function response(status, _, body)
  check(status, body)
  unspent[#unspent + 1] = body:match('"refresh_token":%s*"([^"]+)"')
end
