-- Drives the real binary from luaunit files, which plain Lua runs from the repository's root:
--
--   local lu = require "luaunit"
--   local support = require "tests.cli.support"
--
--   function test_print_reaches_standard_output()
--     local result = support.run_script 'print "hi"'
--     lu.assertEquals(result, { status = 0, stdout = "hi\n", stderr = "" })
--   end
--
--   support.main()
--
-- Whatever starts a process takes these options, all optional:
--   env      variables to set; false removes one. XDG_DATA_HOME is a fresh folder unless given.
--   stdin    the text on standard input, which is otherwise empty
--   cwd      the folder to run in
--   timeout  seconds until the process is killed and the test fails (60)
--   prefix   words to put before the program, as in { "sh", "-c", 'ulimit -f 1; exec "$@"', "-" }
local lu = require "luaunit"
local system = require "tools.system"

local DEFAULT_TIMEOUT = 60
local POLL_SECONDS = 0.02
local SANITIZER_REPORTS = { "%a+Sanitizer:", "%.[ch]:%d+:%d+: runtime error:" }

local support = {
  keel = system.run { "realpath", "-m", os.getenv "KEEL" or "build/release/keel" },
  quote = system.quote,
  read_file = system.read,
  write_file = system.write,
  exists = system.exists,
}

local scratch = system.run { "mktemp", "-d" }
local folder_count = 0
local running = {}

local function append(list, items)
  return table.move(items, 1, #items, #list + 1, list)
end

-- A new, empty folder, removed when the tests end.
function support.temp_dir()
  folder_count = folder_count + 1
  local folder = scratch .. "/" .. folder_count
  system.run { "mkdir", folder }
  return folder
end

-- Writes { ["a/b.txt"] = "text", c = { ["d.txt"] = "more" } } into `folder`, or into a new one.
-- Returns the folder.
function support.write_tree(tree, folder)
  folder = folder or support.temp_dir()
  for name, content in pairs(tree) do
    local path = folder .. "/" .. name
    if type(content) == "table" then
      system.run { "mkdir", "-p", path }
      support.write_tree(content, path)
    else
      system.write(path, content)
    end
  end
  return folder
end

local Process = {}
Process.__index = Process

-- What the process has written so far.
function Process:stdout()
  return system.read(self.folder .. "/stdout")
end

function Process:stderr()
  return system.read(self.folder .. "/stderr")
end

-- Sends a signal by name: "INT", "TERM", "KILL".
function Process:signal(name)
  system.shell(("kill -s %s %d 2>&1"):format(name, self.pid))
end

-- Waits until standard output or standard error holds `text`.
function Process:wait_for(text)
  repeat
    local _, gone = system.shell(("sleep %s; kill -0 %d 2>&1"):format(POLL_SECONDS, self.pid))
    if self:stdout():find(text, 1, true) or self:stderr():find(text, 1, true) then
      return
    end
  until gone ~= 0
  lu.fail(("%s ended without writing %q\n%s"):format(self.command, text, self:wait().stderr))
end

-- Waits for the end, and returns { status, stdout, stderr }. Death by signal N is status 128 + N.
function Process:wait()
  running[self] = nil
  local complaint, status = system.finish(self.pipe)
  local result = { status = status, stdout = self:stdout(), stderr = self:stderr() }
  if complaint ~= "" then
    lu.fail(("%s\n%s%s"):format(self.command, complaint, result.stderr))
  end
  for _, report in ipairs(SANITIZER_REPORTS) do
    if result.stderr:find(report) then
      lu.fail(("a sanitizer stopped %s\n%s"):format(self.command, result.stderr))
    end
  end
  return result
end

local function environment_words(folder, variables)
  local removals, settings = { "env" }, {}
  if variables.XDG_DATA_HOME == nil then
    settings[1] = "XDG_DATA_HOME=" .. folder .. "/data"
  end
  for name, value in pairs(variables) do
    if value then
      table.insert(settings, name .. "=" .. value)
    else
      append(removals, { "-u", name })
    end
  end
  return append(removals, settings)
end

-- Starts any program in the background. The process has a `pid` and the methods above.
function support.start_program(words, options)
  options = options or {}
  local folder = support.temp_dir()
  support.write_tree({ stdin = options.stdin or "", stdout = "", stderr = "" }, folder)
  local line = environment_words(folder, options.env or {})
  append(append(line, options.prefix or {}), words)

  -- The inner shell reports its id and then becomes the program, so that signals reach it directly.
  local script = 'cd "$1" && echo $$ && exec <"$0/stdin" >>"$0/stdout" 2>>"$0/stderr" && shift && '
    .. 'exec "$@"'
  local limit = options.timeout or DEFAULT_TIMEOUT
  local launcher = { "timeout", "--verbose", "--foreground", "--signal=KILL", limit }
  append(launcher, { "sh", "-c", script, folder, options.cwd or "." })
  local pipe = assert(io.popen("exec " .. system.quote(append(launcher, line)) .. " 2>&1"))
  local first_line = pipe:read "l"
  local process = setmetatable({
    pid = assert(math.tointeger(tonumber(first_line)), first_line),
    pipe = pipe,
    folder = folder,
    command = table.concat(words, " "),
  }, Process)
  running[process] = true
  return process
end

-- Runs any program to its end.
function support.run_program(words, options)
  return support.start_program(words, options):wait()
end

-- Starts keel in the background, with a list of arguments.
function support.start(arguments, options)
  return support.start_program(append({ support.keel }, arguments), options)
end

-- Runs keel to its end, and returns { status, stdout, stderr }.
function support.run(arguments, options)
  return support.start(arguments, options):wait()
end

-- Starts `keel run main.lua` on the given source. Two more options: `args` follow the script's
-- path, and `files` is a tree to write beside it.
function support.start_script(source, options)
  options = options or {}
  local script = support.write_tree(options.files or {}) .. "/main.lua"
  system.write(script, source)
  return support.start(append({ "run", script }, options.args or {}), options)
end

function support.run_script(source, options)
  return support.start_script(source, options):wait()
end

-- Zips a folder's contents, with any extra flags for zip, such as { "-0" }. Returns the zip's path.
function support.zip(folder, flags)
  local path = support.temp_dir() .. "/package.zip"
  local words = append(append({ "zip", "-q", "-r" }, flags or {}), { path, "." })
  local result = support.run_program(words, { cwd = folder })
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
  return path
end

-- The last line of a test file: runs its tests, calls `finish` if given, cleans up and exits.
function support.main(finish)
  local failures = lu.LuaUnit.run()
  if finish then
    finish()
  end
  for process in pairs(running) do
    process:signal "KILL"
    process.pipe:close()
  end
  system.run { "chmod", "-R", "u+rwX", scratch }
  system.run { "rm", "-rf", scratch }
  os.exit(failures == 0)
end

return support
