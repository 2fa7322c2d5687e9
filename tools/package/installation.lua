-- Puts Keel under a prefix and takes it out again. A record of the files stays with them, so that
-- neither an upgrade nor a removal touches anything else, or needs the build that was installed.
local layout = require "tools.package.layout"
local system = require "tools.system"

local RECORD = "lib/keel/installed_files.txt"

local installation = {}

local function lines_of(text)
  local lines = {}
  for line in text:gmatch "[^\r\n]+" do
    table.insert(lines, line)
  end
  return lines
end

local function recorded_files(root)
  local record = root .. "/" .. RECORD
  local paths = system.exists(record) and lines_of(system.read(record)) or {}
  for _, path in ipairs(paths) do
    if path:find "^/" or ("/" .. path):find "/%.%./" then
      error(("%s names '%s', which is outside the prefix: mend that line"):format(record, path), 0)
    end
  end
  return paths
end

local function write_record(root, paths)
  system.write(root .. "/" .. RECORD, table.concat(paths, "\n") .. "\n")
  system.run { "chmod", "644", root .. "/" .. RECORD }
end

-- Folders such as bin/ stay, even when they are empty, because they are not only Keel's.
local function remove(root, path)
  local ENOENT = 2
  local removed, reason, code = os.remove(root .. "/" .. path)
  if not removed and code ~= ENOENT then
    error(reason .. "; run make with sudo", 0)
  end
  local folder = path:match "^(.*)/"
  while folder and folder:find "keel" and os.remove(root .. "/" .. folder .. "/") do
    folder = folder:match "^(.*)/"
  end
end

-- Each file is unlinked first, so a game that is running keeps the one that it has mapped. Folders
-- that exist keep their modes, and may be links.
local COPY = [[
  umask 022 && mkdir -p "$2" && cd "$1" &&
  find . -type d -print0 | (cd "$2" && xargs -0 mkdir -p) &&
  find . ! -type d -print0 | xargs -0 cp -P --parents --remove-destination -t "$2"
]]

local function copy_tree(from, to)
  local _, status = system.shell(system.quote { "sh", "-c", COPY, "sh", from, to .. "/" })
  if status ~= 0 then
    error(("cannot write to %s: run make with sudo, or choose another PREFIX"):format(to), 0)
  end
end

--- Everything is laid out elsewhere first, so that a failure there leaves the prefix as it was.
---@param build package.Build
---@param place package.Place
function installation.install(build, place)
  local old_paths = recorded_files(place.root)
  local stage <close> = system.scratch_folder()
  layout(build, { root = stage.path, prefix = place.prefix, libraries = place.libraries })
  local paths = lines_of(system.run { "find", stage.path, "!", "-type", "d", "-printf", "%P\\n" })
  table.sort(paths)
  write_record(stage.path, paths)
  copy_tree(stage.path, place.root)

  local is_current = {}
  for _, path in ipairs(paths) do
    is_current[path] = true
  end
  for _, path in ipairs(old_paths) do
    if not is_current[path] then
      remove(place.root, path)
    end
  end
end

---@param root string
function installation.uninstall(root)
  if not system.exists(root .. "/" .. RECORD) then
    local advice = "give the PREFIX and DESTDIR that it had, or remove a .deb with apt"
    error(("'make install' has put nothing in %s: %s"):format(root, advice), 0)
  end
  for _, path in ipairs(recorded_files(root)) do
    remove(root, path)
  end
  remove(root, RECORD)
end

return installation
