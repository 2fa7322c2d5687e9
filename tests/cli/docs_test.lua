-- Runs every Lua example in the README and the manual. docs/extending.md says how to mark one as a
-- file of a package or as a test.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local DEFAULT_PACKAGE = { ["mod.ini"] = "name = example\nversion = 1.0\n", ["init.lua"] = "" }
local TIMEOUT = 20

-- Returns a page's lone scripts, as { line, source }, and the files that it marks, by path.
local function read_examples(page)
  local scripts, files = {}, {}
  local number, path, block = 0, nil, nil
  for line in io.lines(page) do
    number = number + 1
    local fence, language = line:match "^%s*(```+)%s*(%S*)"
    if not block and fence then
      block = { fence = fence, language = language, line = number, source = "" }
    elseif not block then
      path = line:match "^%s*<!%-%- file: (%S+) %-%->" or (line == "" and path)
    elseif fence ~= block.fence then
      block.source = block.source .. line .. "\n"
    else
      if path then
        files[path] = block.source
      elseif block.language == "lua" then
        table.insert(scripts, block)
      end
      path, block = nil, nil
    end
  end
  assert(not block, page .. " ends inside a code block")
  return scripts, files
end

local function assert_succeeded(result)
  lu.assertEquals(result.status, 0, "\n" .. result.stdout .. result.stderr)
end

local function add_package_test(name, files, command, ...)
  local flags = { ... }
  TestExamples["test " .. name .. " under keel " .. command] = function()
    local folder = support.write_tree(files, support.write_tree(DEFAULT_PACKAGE))
    assert_succeeded(support.run({ command, folder, table.unpack(flags) }, { timeout = TIMEOUT }))
  end
end

local function has_tests(files)
  for path in pairs(files) do
    if path:find "^tests/.*_test%.lua$" then
      return true
    end
  end
  return false
end

local function add_tests(page)
  local scripts, files = read_examples(page)
  for _, script in ipairs(scripts) do
    TestExamples[("test %s line %d"):format(page, script.line)] = function()
      local options = { files = files, args = { "--fast" }, timeout = TIMEOUT }
      assert_succeeded(support.run_script(script.source, options))
    end
  end
  if files["init.lua"] then
    add_package_test(page, files, "run", "--fast", "--frames", "600")
  end
  if has_tests(files) then
    add_package_test(page, files, "test")
  end
end

TestExamples = {}

for page in system.shell("ls *.md docs/*.md 2>/dev/null"):gmatch "[^\n]+" do
  add_tests(page)
end

support.main()
