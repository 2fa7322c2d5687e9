-- Whatever the manual points to is there: pages, headings, images, source files and examples.
local lu = require "luaunit"
local manual = require "tests.cli.manual"
local support = require "tests.cli.support"
local system = require "tools.system"

local SOURCE_FOLDERS = { core = true, bindings = true, host = true, scripts = true, tools = true }

local pages, prose_of = manual.pages ".", manual.prose_of

function test_each_link_leads_somewhere()
  lu.assertEquals(manual.broken_links ".", {})
end

function test_each_source_path_exists()
  local missing = {}
  for _, page in ipairs(pages) do
    for path, folder in prose_of(page):gmatch "`((%l+)/[%w_./]*)`" do
      if SOURCE_FOLDERS[folder] and not support.exists(path) then
        table.insert(missing, page .. ": " .. path)
      end
    end
  end
  lu.assertEquals(missing, {})
end

function test_the_architecture_names_functions_that_exist()
  local frame = prose_of("docs/architecture.md"):match "\n## One frame through the code\n(.-)\n## "
  for name in frame:gmatch "`(%l+_[%l_]+)`" do
    local _, status = system.shell("grep -rqw " .. name .. " bindings core host")
    lu.assertEquals(status, 0, name)
  end
end

function test_the_readme_lists_each_page()
  local readme = support.read_file "README.md"
  for _, page in ipairs(pages) do
    lu.assertTrue(not page:find "^docs/" or readme:find("(" .. page .. ")", 1, true) ~= nil, page)
  end
end

function test_the_example_game_uses_each_module()
  local sources = system.shell "cat scripts/examples/dungeon/*.lua scripts/examples/dungeon/tests/*"
  local unused = {}
  for module in support.read_file("docs/reference.md"):gmatch "\n## (keel%.%l+)\n" do
    if not sources:find(('require "%s"'):format(module), 1, true) then
      table.insert(unused, module)
    end
  end
  lu.assertEquals(unused, {})
end

support.main()
