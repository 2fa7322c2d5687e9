-- Whatever the manual points to is there: pages, headings, images, source files and examples.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local SOURCE_FOLDERS = { core = true, bindings = true, host = true, scripts = true, tools = true }

local pages = {}
for page in system.shell("ls *.md docs/*.md scripts/examples/*/*.md 2>/dev/null"):gmatch "[^\n]+" do
  table.insert(pages, page)
end

local function prose_of(page)
  return (support.read_file(page):gsub("```.-```", ""))
end

-- The anchors that GitHub gives the headings, where a repeated one gains a number.
local function anchors_of(page)
  local anchors, repeats = {}, {}
  for heading in ("\n" .. prose_of(page)):gmatch "\n#+ ([^\n]+)" do
    local anchor = heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")
    anchors[repeats[anchor] and anchor .. "-" .. repeats[anchor] or anchor] = true
    repeats[anchor] = (repeats[anchor] or 0) + 1
  end
  return anchors
end

local function leads_somewhere(page, link)
  local path, anchor = link:match "^([^#]*)#?(.*)$"
  local target = path == "" and page or page:gsub("[^/]*$", "", 1) .. path
  return support.exists(target) and (anchor == "" or anchors_of(target)[anchor])
end

function test_each_link_leads_somewhere()
  local broken = {}
  for _, page in ipairs(pages) do
    for link in prose_of(page):gsub("`[^`\n]*`", ""):gmatch "%]%(([^)]*)%)" do
      if not link:find "^https://" and not leads_somewhere(page, link) then
        table.insert(broken, page .. ": " .. link)
      end
    end
  end
  lu.assertEquals(broken, {})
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
