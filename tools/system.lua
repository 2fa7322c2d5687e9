-- Files and processes, for the tools, the test runner and the benchmarks.
local system = {}

--- Quotes words, so that the shell passes each one on unchanged.
---@param words (string|number)[]
---@return string
function system.quote(words)
  local quoted = {}
  for index, word in ipairs(words) do
    quoted[index] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
  end
  return table.concat(quoted, " ")
end

--- Reads a pipe to its end and closes it.
---@param pipe file*
---@return string output, integer status 128 plus the signal's number if one ended the process
function system.finish(pipe)
  local output = pipe:read "a"
  local _, how, code = pipe:close()
  return output, (how == "signal" and 128 or 0) + (code or 0)
end

--- Runs a shell command.
---@param command string
---@return string output, integer status
function system.shell(command)
  return system.finish(assert(io.popen(command)))
end

--- Runs a program, and raises if it fails.
---@param words (string|number)[] the program and its arguments
---@return string output without its last line break
function system.run(words)
  local command = system.quote(words)
  local output, status = system.shell(command)
  if status ~= 0 then
    error(("%s failed with status %d\n%s"):format(command, status, output), 2)
  end
  return (output:gsub("\n$", ""))
end

--- The files below a folder whose names match a shell pattern, sorted.
---@param folder string
---@param pattern string
---@return string[]
function system.find(folder, pattern)
  local paths = {}
  if not system.exists(folder) then
    return paths
  end
  for path in system.run({ "find", folder, "-type", "f", "-name", pattern }):gmatch "[^\n]+" do
    table.insert(paths, path)
  end
  table.sort(paths)
  return paths
end

---@param path string
---@return boolean
function system.exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

---@param path string
---@return string
function system.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read "a")
end

--- Writes a file, making its folder if need be.
---@param path string
---@param bytes string
function system.write(path, bytes)
  local folder = path:match "^(.+)/"
  if folder and not system.exists(folder) then
    system.run { "mkdir", "-p", folder }
  end
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
end

--- A new, empty folder, which is removed when its `<close>` variable goes out of scope.
---@return { path: string }
function system.scratch_folder()
  return setmetatable({ path = system.run { "mktemp", "-d" } }, {
    __close = function(folder)
      system.run { "rm", "-rf", folder.path }
    end,
  })
end

return system
