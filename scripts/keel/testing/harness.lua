-- Runs as a task in the state of the package under test. It runs a test file, and then either
-- lists the tests that the file defined or runs the one that is wanted. See host/cli/trial.c.
-- On a test's client it only runs the file.
local host, wanted, is_client = ...

local SET_UP = { "setUp", "Setup", "setup", "SetUp" }
local TEAR_DOWN = { "tearDown", "TearDown", "teardown", "Teardown" }

-- A test may replace these.
local traceback, xpcall, type = debug.traceback, xpcall, type

local function do_nothing() end

-- luaunit replaces os.exit and reseeds math.random, so it gets tables of its own for both.
---@return table
local function load_luaunit()
  local globals = {
    os = setmetatable({}, { __index = os }),
    math = setmetatable({ randomseed = do_nothing }, { __index = math }),
  }
  setmetatable(globals, {
    __index = function(_, name)
      return rawget(_G, name)
    end,
  })
  return host.compile_luaunit(globals)()
end

local lu = load_luaunit()
package.loaded.luaunit = lu

---@type table<string, table|function>
local instances = {} -- test classes and functions, by name
local has_asked_to_run = false

-- A file written for plain Lua ends by starting luaunit's runner and exiting. Both are Keel's job.
local function disarm_runner()
  function lu.LuaUnit.runSuite()
    has_asked_to_run = true
    return 0
  end

  function lu.LuaUnit:runSuiteByInstances(list)
    for _, pair in ipairs(list) do
      instances[pair[1]] = pair[2]
    end
    return self.runSuite()
  end

  rawset(os, "exit", function()
    if not has_asked_to_run then
      error("os.exit was called during the test", 2)
    end
  end)
end

-- Calls one part of a test, and says whether it ran to its end.
---@param fn function
---@param ... any
---@return boolean
local function attempt(fn, ...)
  local succeeded, failure = xpcall(fn, function(raised)
    return traceback(type(raised) == "string" and raised or lu.prettystr(raised), 2)
  end, ...)
  if not succeeded and not failure:find(lu.SUCCESS_PREFIX, 1, true) then
    host.fail(failure)
  end
  return succeeded
end

local function run_file()
  local before = {}
  for name, value in pairs(_G) do
    before[name] = value
  end
  host.compile_file()()
  has_asked_to_run = false
  for name, value in pairs(_G) do
    if type(name) == "string" and lu.LuaUnit.isTestName(name) and value ~= before[name] then
      instances[name] = value
    end
  end
end

---@alias testing.Case { run: function, class: table? }

---@return table<string, testing.Case>
local function collect_cases()
  local cases = {}
  for name, instance in pairs(instances) do
    if type(instance) == "function" then
      cases[name] = { run = instance }
    elseif type(instance) == "table" then
      for key, method in pairs(instance) do
        if type(key) == "string" and lu.LuaUnit.isTestName(key) and type(method) == "function" then
          cases[name .. "." .. key] = { run = method, class = instance }
        end
      end
    end
  end
  return cases
end

-- Calls the first function that `owner` has under one of the names. True unless that fails.
---@param owner table?
---@param names string[]
---@return boolean
local function call_fixture(owner, names)
  for _, name in ipairs(names) do
    local fixture = owner and owner[name]
    if type(fixture) == "function" then
      return attempt(fixture, owner)
    end
  end
  return true
end

-- Nothing outlives a test, so the fixtures of the suite and the class run around each one too.
---@param case testing.Case
local function run_case(case)
  local suite = { setUp = rawget(_G, "setupSuite"), tearDown = rawget(_G, "teardownSuite") }
  if call_fixture(suite, SET_UP) and call_fixture(case.class, { "setupClass" }) then
    if call_fixture(case.class, SET_UP) then
      attempt(case.run, case.class)
    end
    call_fixture(case.class, TEAR_DOWN)
    call_fixture(case.class, { "teardownClass" })
  end
  call_fixture(suite, TEAR_DOWN)
end

local function main()
  run_file()
  local cases = collect_cases()
  if not wanted then
    for name in pairs(cases) do
      host.found(name)
    end
  elseif cases[wanted] then
    run_case(cases[wanted])
  else
    host.fail "the file defined this test when it was listed, but not when it ran again"
  end
end

host.begin()
disarm_runner()
if is_client then
  attempt(run_file)
else
  attempt(main)
  host.finish()
end
