-- Runs one test program, or adds up the results of many. `make test` schedules the calls.
--
--   lua5.4 tests/run.lua record RESULT PROGRAM [ARGUMENT...]
--   lua5.4 tests/run.lua total RESULT...
local system = require "tools.system"

local TIME_LIMIT_SECONDS = 300

-- Each reader returns how many tests passed and failed, or nothing if its summary is absent.
local function read_cmocka(output)
  local ran, passed = 0, 0
  for count in output:gmatch "%[=+%][^\n]- (%d+) test%(s%) run%." do
    ran = ran + tonumber(count)
  end
  for count in output:gmatch "%[  PASSED  %] (%d+) test%(s%)%." do
    passed = passed + tonumber(count)
  end
  if ran > 0 then
    return passed, ran - passed
  end
end

local function read_luaunit(output)
  local ran, passed = output:match ".*Ran (%d+) tests? in [%d.]+ seconds, (%d+) success"
  if ran then
    return tonumber(passed), tonumber(ran) - tonumber(passed)
  end
end

local function read_keel(output)
  local passed, failed = output:match ".*%f[%d](%d+) passed, (%d+) failed"
  if passed then
    return tonumber(passed), tonumber(failed)
  end
end

-- A program that crashes, leaks, runs no test or prints no summary counts as one failure.
local function count_tests(output, status)
  for _, read in ipairs { read_cmocka, read_luaunit, read_keel } do
    local passed, failed = read(output)
    if passed then
      return passed, math.max(failed, (status ~= 0 or passed == 0) and 1 or 0)
    end
  end
  return 0, 1
end

local function name_of(result)
  return (result:gsub("^.-results/", ""))
end

local function record(result, ...)
  local scratch = system.run { "mktemp", "-d" }
  local limit = system.quote { "timeout", "--verbose", "--kill-after=5", TIME_LIMIT_SECONDS }
  local isolation = system.quote { "env", "TMPDIR=" .. scratch, "XDG_DATA_HOME=" .. scratch }
  local command = system.quote { ... }
  local started = os.time()
  local output, status =
    system.shell(("%s %s %s </dev/null 2>&1"):format(limit, isolation, command))
  system.run { "rm", "-rf", scratch }

  local passed, failed = count_tests(output, status)
  system.write(result, ("%d %d\n%s"):format(passed, failed, output))
  local verdict = failed == 0 and "ok" or "FAIL"
  local line = "%-4s %-40s %4d tests %3d s\n"
  local report = line:format(verdict, name_of(result), passed + failed, os.time() - started)
  if failed > 0 then
    report = ("%s%s\n%s ended with status %d\n\n"):format(report, output, command, status)
  end
  io.write(report)
end

local function total(...)
  local all_passed, all_failed = 0, 0
  for _, result in ipairs { ... } do
    local passed, failed = system.read(result):match "^(%d+) (%d+)"
    all_passed = all_passed + tonumber(passed)
    all_failed = all_failed + tonumber(failed)
    if failed ~= "0" then
      print("Failed: " .. name_of(result) .. ", whose output is in " .. result)
    end
  end
  print(("%d passed, %d failed"):format(all_passed, all_failed))
  os.exit(all_passed > 0 and all_failed == 0)
end

local commands = { record = record, total = total }
commands[arg[1]](table.unpack(arg, 2))
