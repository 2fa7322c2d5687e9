-- Follows a page of the manual as its reader would, block by block. docs/extending.md lists the
-- marks that say what a block is.
local lu = require "luaunit"
local support = require "tests.cli.support"

-- A reader ends a game by closing its window, and a test by counting frames.
local PRELUDE = [[
keel() {
  if [ "$1" = run ]; then set -- "$@" --headless --fast --frames 180; fi
  command keel "$@"
}
]]

local guide = {}

-- One side of a hunk: its lines without those that start with `other`, and without their marks.
local function side_of(hunk, other)
  local lines = {}
  for mark, line in hunk:gmatch "([ +-]?)([^\n]*\n)" do
    if mark ~= other then
      table.insert(lines, line)
    end
  end
  return table.concat(lines)
end

local function edit(path, diff)
  local text = support.read_file(path)
  for hunk in (diff .. "@@\n"):gmatch "(.-)@@\n" do
    local old = side_of(hunk, "+")
    local first, last = text:find(old, 1, true)
    lu.assertNotNil(first, path .. " lacks\n" .. old)
    text = text:sub(1, first - 1) .. side_of(hunk, "-") .. text:sub(last + 1)
  end
  support.write_file(path, text)
end

-- Works in a new folder, with `keel` on the PATH and the variables of `env`. Returns the options
-- that run a command there, and the result of the page's last one.
function guide.follow(page, env)
  local options = { cwd = support.temp_dir(), env = env or {} }
  options.env.PATH = support.keel:match "^(.*)/" .. ":" .. os.getenv "PATH"
  options.env.XDG_DATA_HOME = support.temp_dir()

  local result
  for above, language, block in support.read_file(page):gmatch "([^\n]*)\n```(%a+)\n(.-)```" do
    local mark, path = above:match "^<!%-%- (%a+):? ?(%S*) %-%->$"
    if mark == "file" then
      support.write_file(options.cwd .. "/" .. path, block)
    elseif mark == "edit" then
      edit(options.cwd .. "/" .. path, block)
    elseif mark == "prints" then
      lu.assertStrContains("\n" .. result.stdout, "\n" .. block)
    elseif language == "sh" then
      result = support.run_program({ "sh", "-ec", PRELUDE .. block }, options)
      lu.assertEquals(result.status, 0, block .. result.stdout .. result.stderr)
      lu.assertNotStrContains(result.stderr, "warning:")
    end
  end
  return options, result
end

return guide
