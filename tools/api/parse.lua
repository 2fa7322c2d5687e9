-- Turns the annotation blocks in C and Lua source into a description of the public Lua API.
-- It reads no file and writes none. docs/extending.md gives the blocks' format.

---@class api.Value a field, a parameter or a result
---@field name string ends in `?` if it is optional; may be empty for a result
---@field type string
---@field text string

---@class api.Block
---@field where string file and line
---@field text string
---@field tags { name: string, rest: string }[]
---@field next_line string the code below the block

---@class api.Function
---@field name string as a script writes it: `task.real.wait`, `keel.copy`, `keel.Hold:set_text`
---@field where string
---@field text string
---@field parameters api.Value[]
---@field results api.Value[]
---@field annotations string[] its other LuaLS tags, such as `@overload`, as written

---@class api.Table a module or a class
---@field name string
---@field where string
---@field text string
---@field fields api.Value[]
---@field functions api.Function[] in source order
---@field annotations string[]
---@field parent? string of a class

---@class api.Alias
---@field name string
---@field where string
---@field text string
---@field type string

---@class api.Description each list is sorted by name, but the first module is `keel` itself
---@field modules api.Table[]
---@field classes api.Table[]
---@field aliases api.Alias[]

local values = require "tools.api.values"

local NAMING_TAGS =
  { module = true, class = true, alias = true, method = true, ["function"] = true }
local VALUE_TAGS = { param = true, field = true, ["return"] = true }

---@param where string
---@param message string
local function fail(where, message, ...)
  error(where .. ": " .. message:format(...), 0)
end

--- A line after a tag continues that tag, except after `@module`, `@function` and the like.
---@param block api.Block
---@param line string
local function add_line(block, line)
  local name, rest = line:match "^%s*@(%w+)%s*(.-)%s*$"
  local last = block.tags[#block.tags]
  if name then
    table.insert(block.tags, { name = name, rest = rest })
  elseif last and VALUE_TAGS[last.name] then
    last.rest = last.rest .. " " .. line:match "^%s*(.-)%s*$"
  elseif last and last.name == "alias" and line:find "^%s*|" then
    local choice, text = line:match "^%s*|%s*([^#]-)%s*%f[#\0]#?%s*(.*)"
    last.rest = last.rest .. " | " .. choice
    block.text = block.text .. (text ~= "" and ("- `%s`: %s\n"):format(choice, text) or "")
  else
    block.text = block.text .. line .. "\n"
  end
end

--- Blocks end at code, and where a second name starts.
---@param path string
---@param source string
---@return api.Block[]
local function split_blocks(path, source)
  local marker = path:find "%.lua$" and "^%s*%-%-%- ?(.*)" or "^%s*/// ?(.*)"
  local blocks, block, named, number = {}, nil, false, 0
  for line in source:gmatch "([^\n]*)\n?" do
    number = number + 1
    local content = line:match(marker)
    if content then
      local names = NAMING_TAGS[content:match "^%s*@(%w+)"]
      if not block or (named and names) then
        block = { where = path .. ":" .. number, text = "", tags = {}, next_line = "" }
        named = false
        table.insert(blocks, block)
      end
      named = named or names
      add_line(block, content)
    elseif block then
      block.next_line = line
      block = nil
    end
  end
  return blocks
end

--- What a block documents. Lua source annotates its internals too, which give nothing.
---@param block api.Block
---@param is_lua boolean
---@return string? kind, string name
local function identify(block, is_lua)
  for _, tag in ipairs(block.tags) do
    local is_type = tag.name == "class" or tag.name == "alias"
    if NAMING_TAGS[tag.name] and not (is_lua and is_type and not tag.rest:find "^keel%.") then
      return tag.name, tag.rest
    end
  end
  if is_lua then
    local name = block.next_line:match "^function ([%w_.]+)%("
    return name and "lua function", name
  end
  local module, name = block.next_line:match "%f[%w]int l_(%l+)_([%w_]+)%(lua_State"
  if not module then
    fail(block.where, "this block names nothing: add @function, or use // for a plain comment")
  end
  return "function", module .. "." .. name
end

---@param block api.Block
---@param name string
---@return table entry that serves as a function, a table or an alias
local function new_entry(block, name)
  local entry = { name = name, where = block.where, text = block.text:match "^%s*(.-)%s*$" }
  entry.fields, entry.functions, entry.annotations = {}, {}, {}
  entry.parameters, entry.results = {}, {}
  for _, tag in ipairs(block.tags) do
    if tag.name == "param" or tag.name == "field" then
      local value = values.named(tag.rest)
      if not value then
        fail(block.where, "write '@%s name type text', not '@%s %s'", tag.name, tag.name, tag.rest)
      end
      table.insert(tag.name == "param" and entry.parameters or entry.fields, value)
    elseif tag.name == "return" then
      local results = values.results(tag.rest)
      table.move(results, 1, #results, #entry.results + 1, entry.results)
    elseif not NAMING_TAGS[tag.name] then
      table.insert(entry.annotations, ("@%s %s"):format(tag.name, tag.rest))
    end
  end
  return entry
end

local function add_once(entries, entry)
  local earlier = entries[entry.name]
  if earlier then
    fail(entry.where, "%s is already documented at %s", entry.name, earlier.where)
  end
  entries[entry.name] = entry
end

--- Files one block's entry in `found`, by kind and name.
local function collect(found, block, kind, heading)
  local name, rest = heading:match "^([%w_.]+:?[%w_.]*)%s*(.*)"
  if not name then
    fail(block.where, "@%s needs a name", kind)
  end
  local entry = new_entry(block, name)
  if kind == "module" then
    add_once(found.modules, entry)
  elseif kind == "class" then
    entry.name, entry.parent = heading:match "^[%w_.]+", heading:match "^[%w_.]+%s*:%s*([%w_.]+)"
    add_once(found.classes, entry)
  elseif kind == "alias" then
    entry.type = rest:gsub("^|%s*", "")
    add_once(found.aliases, entry)
  else
    table.insert(found.functions, entry)
  end
end

--- A Lua function is public when it is a member of the module that its file declares.
local function collect_file(found, path, source)
  local is_lua = path:find "%.lua$" ~= nil
  local module
  for _, block in ipairs(split_blocks(path, source)) do
    local kind, heading = identify(block, is_lua)
    module = kind == "module" and heading or module
    if kind and (kind ~= "lua function" or heading:match "^[%w_]+" == module) then
      collect(found, block, kind, heading)
    end
  end
end

local function attach_functions(found)
  local seen = {}
  for _, entry in ipairs(found.functions) do
    add_once(seen, entry)
    local class, module = entry.name:match "^(.+):", entry.name:match "^[%w_]+"
    local owner = (class and found.classes or found.modules)[class or module]
    if not owner then
      local missing = class and "@class " .. class or "@module " .. module
      fail(entry.where, "%s needs a block with %s", entry.name, missing)
    end
    table.insert(owner.functions, entry)
  end
end

local function sorted(entries)
  local list = {}
  for _, entry in pairs(entries) do
    table.insert(list, entry)
  end
  table.sort(list, function(a, b)
    return a.name < b.name
  end)
  return list
end

--- Raises, with file and line, at a block that it cannot place.
---@param files { path: string, source: string }[]
---@return api.Description
return function(files)
  local found = { modules = {}, classes = {}, aliases = {}, functions = {} }
  for _, file in ipairs(files) do
    collect_file(found, file.path, file.source)
  end
  local text = "The global table that holds every module."
  local root = { where = "", text = text, tags = {}, next_line = "" }
  found.modules.keel = found.modules.keel or new_entry(root, "keel")
  attach_functions(found)
  local modules = { found.modules.keel }
  found.modules.keel = nil
  for _, module in ipairs(sorted(found.modules)) do
    table.insert(modules, module)
  end
  return {
    modules = modules,
    classes = sorted(found.classes),
    aliases = sorted(found.aliases),
  }
end
