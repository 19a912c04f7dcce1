-- The traffic of ./dev load, for wrk. Its last line is: answers, 4xx, 5xx, lost requests.

local PAGES = {
  "/",
  "/tests",
  "/tests/corpus?target=ARM&status=pass",
  "/passes",
  "/search?q=incdec.ptr",
  "/search?q=def:%25sum+target:ARM",
  "/search?q=MVE_VCTP(8|16)&regex=true",
  "/explore?test=fixtures/lanai/countdown.mir",
  "/source/fixtures/lanai/countdown.mir",
  "/api/v1/tests/fixtures/lanai/countdown.mir",
}
local JSON = { ["Content-Type"] = "application/json" }
local TEST = [[; RUN: opt -S -passes=dce %%s\ndefine void @f() {\n  %%x = add i32 1, %d\n  ret void\n}\n]]
local POSTS = { "/api/v1/links", "/api/v1/explore" }

local threads, sent = {}, 0
refused, failed = 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function request()
  sent = sent + 1
  local turn = sent % (#PAGES + #POSTS) + 1
  if turn <= #PAGES then
    return wrk.format("GET", PAGES[turn])
  end
  local body = '{"name": "load.ll", "source": "' .. TEST:format(sent) .. '"}'
  return wrk.format("POST", POSTS[turn - #PAGES], JSON, body)
end

function response(status)
  if status >= 500 then
    failed = failed + 1
  elseif status >= 400 then
    refused = refused + 1
  end
end

function done(summary)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests, threads[1]:get("refused"), threads[1]:get("failed"), lost)
end
