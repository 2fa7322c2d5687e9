-- Finds a package's tests, and picks those that the command line names.
local plan = {}

---@class testing.Test
---@field name string `test_function` or `TestClass.test_method`
---@field label string the name in reports: with the file, if another file uses it too
---@field file string?
---@field failure string? set if this stands for a package or a file that did not load

---@alias testing.Lister fun(file: string?): string[], string

---@param name string
---@param failure string
---@return testing.Test
local function broken(name, failure)
  return { name = name, label = name, failure = failure }
end

---@param tests testing.Test[]
---@param list testing.Lister
---@param file string
local function add_file(tests, list, file)
  local names, failure = list(file)
  if failure ~= "" then
    table.insert(tests, broken(file, failure))
  elseif #names == 0 then
    local advice = " defines no test: add a global function test_x or a global table TestX"
    table.insert(tests, broken(file, file .. advice))
  else
    table.sort(names)
    for _, name in ipairs(names) do
      table.insert(tests, { name = name, label = name, file = file })
    end
  end
end

---@param tests testing.Test[]
local function label_namesakes(tests)
  local counts = {}
  for _, test in ipairs(tests) do
    counts[test.name] = (counts[test.name] or 0) + 1
  end
  for _, test in ipairs(tests) do
    if counts[test.name] > 1 then
      test.label = ("%s (%s)"):format(test.name, test.file)
    end
  end
end

-- Every test, by file and then by name.
---@param list testing.Lister gives the test files, or the tests of one, and any failure
---@param package_path string
---@param only_file string?
---@return testing.Test[]
function plan.find(list, package_path, only_file)
  local files, failure = list()
  if failure ~= "" then
    return { broken(package_path, failure) }
  end
  local tests = {}
  for _, file in ipairs(only_file and { only_file } or files) do
    add_file(tests, list, file)
  end
  label_namesakes(tests)
  return tests
end

-- The words that select a test: its name, its class and its file.
---@param test testing.Test
---@return string[]
local function selectors(test)
  return { test.name, test.name:match "^[^.]*", test.file }
end

-- The tests that the names select. What did not load is always among them, since it may hold the
-- test that was meant.
---@param tests testing.Test[]
---@param names string[]
---@return testing.Test[]
function plan.select(tests, names)
  local is_wanted, selected = {}, {}
  for _, name in ipairs(names) do
    is_wanted[name] = true
  end
  for _, test in ipairs(tests) do
    local name, class, file = table.unpack(selectors(test))
    if #names == 0 or test.failure or is_wanted[name] or is_wanted[class] or is_wanted[file] then
      table.insert(selected, test)
    end
  end
  return selected
end

-- The first name that selects nothing, with those that would. Nil if something did not load.
---@param tests testing.Test[]
---@param names string[]
---@return string? unknown, string[]? known
function plan.find_unknown(tests, names)
  local known, is_known = {}, {}
  for _, test in ipairs(tests) do
    if test.failure then
      return nil
    end
    for _, selector in ipairs(selectors(test)) do
      table.insert(known, selector)
      is_known[selector] = true
    end
  end
  for _, name in ipairs(names) do
    if not is_known[name] then
      return name, known
    end
  end
end

return plan
