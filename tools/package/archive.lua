-- The source archive, which builds without git.
local release = require "tools.package.release"
local system = require "tools.system"

local function in_git()
  return system.run { "git", "ls-files", "-z" }
end

-- .gitignore names only folders, from the root.
local function on_disk()
  local words = { "find", "." }
  for folder in system.read(".gitignore"):gmatch "/(%S+)/" do
    table.move({ "-path", "./" .. folder, "-prune", "-o" }, 1, 4, #words + 1, words)
  end
  return system.run(table.move({ "!", "-type", "d", "-printf", "%P\\0" }, 1, 5, #words + 1, words))
end

local function source_files()
  local paths = {}
  for path in (release.is_checkout() and in_git() or on_disk()):gmatch "[^\0]+" do
    if system.exists(path) then
      table.insert(paths, path)
    end
  end
  table.sort(paths)
  return paths
end

---@param folder string
---@return string path
return function(folder)
  local name = "keel-" .. release.version()
  local path = folder .. "/" .. name .. ".tar.gz"
  local scratch <close> = system.scratch_folder()
  local list, archive = scratch.path .. "/list", scratch.path .. "/archive"
  system.write(list, table.concat(source_files(), "\0"))
  -- stylua: ignore
  system.run {
    "tar", "--create", "--file", archive, "--use-compress-program=gzip -n", "--format=gnu",
    "--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go=rX", "--mtime=@" .. release.time(),
    "--transform=s,^," .. name .. "/,S", "--null", "--files-from", list,
  }
  system.run { "mv", archive, path }
  return path
end
