-- The manual's pages and their links, in the sources or in an installation.
local support = require "tests.cli.support"
local system = require "tools.system"

local manual = {}

-- Their paths from the folder of the README.
function manual.pages(root)
  local list = "ls *.md docs/*.md scripts/examples/*/*.md"
  local pages = {}
  for page in system.run({ "sh", "-c", 'cd "$0" && ' .. list, root }):gmatch "[^\n]+" do
    table.insert(pages, page)
  end
  return pages
end

function manual.prose_of(page)
  return (support.read_file(page):gsub("```.-```", ""))
end

-- The anchors that GitHub gives the headings, where a repeated one gains a number.
local function anchors_of(page)
  local anchors, repeats = {}, {}
  for heading in ("\n" .. manual.prose_of(page)):gmatch "\n#+ ([^\n]+)" do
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

function manual.broken_links(root)
  local broken = {}
  for _, page in ipairs(manual.pages(root)) do
    local path = root .. "/" .. page
    for link in manual.prose_of(path):gsub("`[^`\n]*`", ""):gmatch "%]%(([^)]*)%)" do
      if not link:find "^https://" and not leads_somewhere(path, link) then
        table.insert(broken, page .. ": " .. link)
      end
    end
  end
  return broken
end

return manual
