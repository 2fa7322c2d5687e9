-- What a program in C may rely on, from keel.h. A member's place and an enumerator's value are
-- part of its entry, since a program that is already compiled depends on them.

local FIXED_MARK = "will not grow"

---@param text string
---@return string
local function tidy(text)
  return (text:gsub("%s+", " "):match "^ ?(.-) ?$")
end

--- The structs whose comment says that their size is promised too.
---@param source string
---@return table<string, true>
local function fixed_structs(source)
  local names = {}
  for comment, name in source:gmatch "//([^\n]*)\ntypedef struct ([%w_]+) {" do
    names[name] = comment:find(FIXED_MARK, 1, true) and true
  end
  return names
end

local function add_struct(add, name, body, is_fixed)
  local place = 0
  for member in body:gmatch "([^;]+);" do
    place = place + 1
    add("struct %s %02d %s", name, place, tidy(member))
  end
  if is_fixed then
    add("struct %s ends at %02d", name, place)
  end
end

local function add_enum(add, name, body)
  for enumerator in body:gmatch "[%w_][^,]*" do
    assert(enumerator:find "=", "keel.h must give a value to " .. enumerator)
    add("enum %s %s", name, tidy(enumerator))
  end
end

---@param source string
---@param add fun(format: string, ...: any)
return function(source, add)
  local fixed = fixed_structs(source)
  local code = source:gsub("//[^\n]*", ""):gsub("/%*.-%*/", ""):gsub("\\\n", "")
  for name in code:gmatch "\n#%s*define%s+([%w_]+)" do
    add("#define %s", name)
  end
  code = code:gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")
  code = code:gsub("typedef struct ([%w_]+) (%b{})[^;]*;", function(name, body)
    add_struct(add, name, body:sub(2, -2), fixed[name])
    return ""
  end)
  code = code:gsub("typedef enum ([%w_]+) (%b{})[^;]*;", function(name, body)
    add_enum(add, name, body:sub(2, -2))
    return ""
  end)
  for declaration in code:gsub("%)%s*%b{}", ");"):gmatch "([^;]+);" do
    assert(not declaration:find "{", "cannot list this part of keel.h: " .. declaration)
    add("%s", (tidy(declaration):gsub("^KEEL_API ", ""):gsub("%( ", "(")))
  end
end
