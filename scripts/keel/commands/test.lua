-- `keel test`. luaunit's runner filters, counts and reports here, while each test runs on a fresh
-- runtime that the host makes. See host/cli/test_command.c.
local app = require "keel.app"
local log = require "keel.log"
local trials = require "keel.trials"

local FAILED, WRONG_USE = 1, 2
local FORMATS = { text = true, tap = true, junit = true, ["nil"] = true }

local luaunit_path = package.searchpath("luaunit", package.path)
if not luaunit_path then
  log.error "luaunit is not installed: install the package lua-unit, or add its folder to LUA_PATH"
  return app.quit(FAILED)
end
local luaunit_chunk = assert(loadfile(luaunit_path))
local luaunit_bytecode = string.dump(luaunit_chunk)
local lu = luaunit_chunk()
package.loaded.luaunit = lu

local plan = require "testing.plan"
local verdict = require "testing.verdict"

-- Ends the run early, by an error that the end of this file catches.
---@param status integer
---@param reason string?
local function stop(status, reason)
  error { status = status, reason = reason }
end

---@param file string?
---@param name string?
---@return string[] found, string failure
local function run_trial(file, name)
  local found, failure = trials.run(luaunit_bytecode, file, name)
  if not found then
    stop(FAILED, "the tests were interrupted" .. (name and " in " .. name or ""))
  end
  local names = {}
  for found_name in found:gmatch "([^\0]*)\0" do
    table.insert(names, found_name)
  end
  return names, failure
end

-- luaunit would print its own usage, or raise halfway through.
---@return string format
local function check_flags()
  local options = lu.LuaUnit.parseCmdLine(trials.flags)
  local format = (options.output or os.getenv "LUAUNIT_OUTPUT" or "text"):lower()
  if not FORMATS[format] then
    stop(WRONG_USE, ("--output takes text, tap, junit or nil, not '%s'"):format(format))
  end
  if format == "junit" and not (options.fname or os.getenv "LUAUNIT_JUNIT_FNAME") then
    stop(WRONG_USE, "junit output needs a file: add --name FILE")
  end
  return format
end

-- What luaunit takes for a test: its label, with a function or with a class that has the method.
---@param test testing.Test
---@return table
local function make_proxy(test)
  local function run()
    return verdict(test.failure or select(2, run_trial(test.file, test.name)))
  end
  local is_method = not test.failure and test.name:find(".", 1, true)
  local instance = is_method and { [test.label:match "%.(.*)"] = run } or run
  return { test.label, instance }
end

---@param tests testing.Test[]
---@param format string
---@return table
local function make_runner(tests, format)
  local runner = lu.LuaUnit.new()
  local is_broken = {}
  for _, test in ipairs(tests) do
    is_broken[test.label] = test.failure ~= nil
  end

  function runner:protectedCall(_, proxy)
    return proxy()
  end

  function runner.applyPatternFilter(patterns, proxies)
    local included, excluded = {}, {}
    for _, proxy in ipairs(proxies) do
      local is_valid, matches = pcall(lu.private.patternFilter, patterns, proxy[1])
      if not is_valid then
        stop(WRONG_USE, "-p and -x take Lua patterns: " .. matches:gsub("^.-:%d+: ", ""))
      end
      table.insert((matches or is_broken[proxy[1]]) and included or excluded, proxy)
    end
    return included, excluded
  end

  function runner:startSuite(...)
    local has_started, reason = pcall(lu.LuaUnit.startSuite, self, ...)
    if not has_started then
      stop(FAILED, (tostring(reason):gsub("^.-:%d+: ", "")))
    end
  end

  -- luaunit writes names into its XML as they are.
  function runner:endSuite()
    for _, node in ipairs(format == "junit" and self.result.allTests or {}) do
      node.testName = lu.private.xmlEscape(node.testName)
      node.className = lu.private.xmlEscape(node.className)
    end
    lu.LuaUnit.endSuite(self)
    -- It would go on to exit the process.
    self.result.aborted = false
  end

  return runner
end

---@param result table luaunit's
local function print_summary(result)
  local skipped = result.skippedCount > 0 and (", %d skipped"):format(result.skippedCount) or ""
  print(("%d passed, %d failed%s"):format(result.successCount, result.notSuccessCount, skipped))
end

---@return integer status
local function main()
  local format = check_flags()
  local found = plan.find(run_trial, trials.package_path, trials.only_file)
  local unknown, known = plan.find_unknown(found, trials.names)
  if unknown then
    local hint = trials.hint(unknown, known)
    stop(FAILED, ("no test, class or test file is named '%s'%s"):format(unknown, hint))
  end
  local tests = plan.select(found, trials.names)
  local proxies = {}
  for index, test in ipairs(tests) do
    proxies[index] = make_proxy(test)
  end

  local runner = make_runner(tests, format)
  runner:initFromArguments(table.unpack(trials.flags))
  runner:internalRunSuiteByInstances(proxies)
  local result = runner.result
  if #found == 0 then
    log.error(("found no test: %s has no tests/**_test.lua"):format(trials.package_path))
  elseif result.selectedCount == 0 then
    log.error "found no test that passes the filters"
  end
  if format == "text" then
    print_summary(result)
  end
  return (result.selectedCount == 0 or result.notSuccessCount > 0) and FAILED or 0
end

local has_finished, outcome = pcall(main)
if has_finished then
  app.quit(outcome)
elseif type(outcome) == "table" then
  log.error(outcome.reason)
  app.quit(outcome.status)
else
  error(outcome, 0)
end
