-- The version and the time that released files carry.
local system = require "tools.system"

local release = {}

---@return string
function release.version()
  return assert(system.read("core/base/version.h"):match 'KEEL_VERSION "(.-)"')
end

--- Not merely inside someone else's repository.
---@return boolean
function release.is_checkout()
  return system.exists ".git"
end

--- The time that every packed file gets, so that the same sources give the same bytes.
---@return string seconds since 1970
function release.time()
  local last_commit = release.is_checkout() and system.shell "git log -1 --format=%ct 2>/dev/null"
  return os.getenv "SOURCE_DATE_EPOCH"
    or last_commit and last_commit:match "%d+"
    or system.run { "date", "-r", "Makefile", "+%s" }
end

return release
