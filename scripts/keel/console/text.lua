-- Tables, refusals and other text that the commands share.
local natives = require "console.natives"

local ROWS = 200

local text = {}

--- Ends a command with a message for the client.
---@param message string a format
function text.fail(message, ...)
  error(message:format(...), 0)
end

--- Fails with the nearest known name, or else with the advice.
---@param message string
---@param typed string
---@param names string[]
---@param advice string
function text.fail_unknown(message, typed, names, advice)
  local nearest = not typed:find "\0" and natives.nearest(typed, names)
  text.fail(
    "%s; %s",
    message:format(typed),
    nearest and ("did you mean '%s'?"):format(nearest) or advice
  )
end

---@param map table<string, any>
---@param prefix? string to put before each
---@return string[]
function text.sorted_keys(map, prefix)
  local keys = {}
  for key in pairs(map) do
    table.insert(keys, (prefix or "") .. key)
  end
  table.sort(keys)
  return keys
end

---@param number integer
---@param noun string
---@return string
function text.count(number, noun)
  return ("%d %s%s"):format(number, noun, number == 1 and "" or "s")
end

---@param fraction? number
---@return string
function text.percent(fraction)
  return fraction and ("%d%%"):format(math.floor(fraction * 100 + 1e-9)) or "-"
end

---@param rows any[][]
---@return string
function text.align(rows)
  local widths, cells = {}, {}
  for index, row in ipairs(rows) do
    cells[index] = {}
    for column, value in ipairs(row) do
      local cell = natives.escape(tostring(value)):gsub("[\n\t]", " ")
      cells[index][column] = cell
      widths[column] = math.max(widths[column] or 0, utf8.len(cell) or #cell)
    end
  end
  local lines = {}
  for index, row in ipairs(cells) do
    for column = 1, #row - 1 do
      row[column] = row[column] .. (" "):rep(widths[column] - (utf8.len(row[column]) or 0))
    end
    lines[index] = table.concat(row, "  ")
  end
  return table.concat(lines, "\n")
end

--- A table with one row for each item, cut if it is long.
---@generic T
---@param items T[]
---@param noun string
---@param headings string[]
---@param row_of fun(item: T): any[]
---@return string
function text.listing(items, noun, headings, row_of)
  if #items == 0 then
    return ("no %ss"):format(noun)
  end
  local rows = { headings }
  for index = 1, math.min(#items, ROWS) do
    rows[index + 1] = row_of(items[index])
  end
  return text.align(rows) .. (#items > ROWS and ("\n... %d more"):format(#items - ROWS) or "")
end

return text
