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

-- The tests that the names select, and a name that selects none, if there is one. What did not
-- load is always selected, since it may hold the test that was meant.
---@param tests testing.Test[]
---@param names string[] of tests, classes or files
---@return testing.Test[] selected, string? unknown
function plan.select(tests, names)
  local selected, is_known, is_any_broken = {}, {}, false
  for _, test in ipairs(tests) do
    local is_selected = #names == 0 or test.failure ~= nil
    for _, name in ipairs(names) do
      if name == test.name or name == test.name:match "^[^.]*" or name == test.file then
        is_selected = true
        is_known[name] = true
      end
    end
    is_any_broken = is_any_broken or test.failure ~= nil
    if is_selected then
      table.insert(selected, test)
    end
  end
  for _, name in ipairs(names) do
    if not is_known[name] and not is_any_broken then
      return selected, name
    end
  end
  return selected
end

return plan
