-- The Debian package, for the release and architecture of the machine that builds it.
local layout = require "tools.package.layout"
local release = require "tools.package.release"
local system = require "tools.system"

-- dpkg-shlibdeps cannot see these: libraries that Keel opens on first use, by pkg-config name, and
-- the packages whose files it reads.
local OPENED_LIBRARIES = "libzip libedit"
local READ_PACKAGES = "fonts-dejavu-core, lua-unit"

-- Linked in from their archives, so their licences travel with the package.
local BUILT_IN_PACKAGES = { "liblua5.4-dev", "libmd-dev" }

local CONTROL = [[
Package: keel
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $size
Depends: $depends
Suggests: $suggests
Built-Using: $sources
Section: devel
Priority: optional
Description: foundation for games written in Lua
 Keel is a C core, and a thin host that exposes it to Lua 5.4. Designers write
 gameplay as components, tasks and messages, and players add mods.
 .
 This package has the keel program, libkeel and its header for engines that
 embed Keel, stubs for editors, the manual and an example game.
]]

local CHANGELOG = [[
keel (%s) unstable; urgency=medium

  * Built from the sources of this version.

 -- %s  %s
]]

-- What Debian wants otherwise than `make install` leaves it.
local TIDY = [[
  strip --strip-unneeded --remove-section=.comment bin/keel lib/keel/*.so $libraries/libkeel.so
  strip --strip-debug --remove-section=.comment -D $libraries/libkeel.a
  chmod 644 lib/keel/*.so $libraries/libkeel.so
  gzip -9 -n share/man/man1/keel.1 share/doc/keel/changelog
  mv share/zsh/site-functions share/zsh/vendor-completions
  ln -s -f copyright share/doc/keel/LICENSE
]]

local function run_in(folder, script)
  return system.run { "sh", "-e", "-c", 'cd "$0"; umask 022; ' .. script, folder }
end

local function query(format, package)
  return system.run { "dpkg-query", "--show", "--showformat=" .. format, package }
end

-- A library that only links the opened ones lets dpkg name their packages, which differ between
-- releases. dpkg-shlibdeps insists on a source package's folder, and on a package around each file.
local FIND_DEPENDENCIES = [[
  mkdir -p debian/opened/DEBIAN
  echo 'int opened;' |
    cc -shared -o debian/opened/opened.so -x c - -Wl,--no-as-needed $(pkg-config --libs %s)
  dpkg-shlibdeps -O --warnings=0 debian/keel/usr/bin/keel $(find debian -name '*.so')
]]

local function dependencies(scratch)
  system.write(scratch .. "/debian/control", "Source: keel\n\nPackage: keel\nArchitecture: any\n")
  local answer = run_in(scratch, FIND_DEPENDENCIES:format(OPENED_LIBRARIES))
  return assert(answer:match "shlibs:Depends=([^\n]+)") .. ", " .. READ_PACKAGES
end

-- What an engine needs to compile against keel.h, and to link libkeel.a.
local function development_packages()
  local packages = {}
  for package in system.read("vendor/packages.txt"):gmatch "\nbuild +(%S+%-dev) " do
    table.insert(packages, package)
  end
  return table.concat(packages, ", ")
end

local function write_copyright(root)
  local notices = { system.read "LICENSE" }
  for _, package in ipairs(BUILT_IN_PACKAGES) do
    local path = "/usr/share/doc/" .. package .. "/copyright"
    if not system.exists(path) then
      error(("%s is missing, and the .deb must carry it: reinstall %s"):format(path, package), 0)
    end
    table.insert(notices, ("Keel contains code from %s:\n\n%s"):format(package, system.read(path)))
  end
  system.write(root .. "/usr/share/doc/keel/copyright", table.concat(notices, "\n\n"))
end

local function built_in_sources()
  local sources = {}
  for index, package in ipairs(BUILT_IN_PACKAGES) do
    local installed = package .. ":" .. system.run { "dpkg", "--print-architecture" }
    sources[index] = query("${source:Package} (= ${source:Version})", installed)
  end
  return table.concat(sources, ", ")
end

local function maintainer()
  local address = os.getenv "DEBEMAIL"
  return (os.getenv "DEBFULLNAME" or "The Keel authors")
    .. (address and " <" .. address .. ">" or "")
end

local function write_changelog(root)
  local date = system.run { "date", "--utc", "--rfc-email", "--date=@" .. release.time() }
  local entry = CHANGELOG:format(release.version(), maintainer(), date)
  system.write(root .. "/usr/share/doc/keel/changelog", entry)
end

local function follow_debian_policy(root, libraries)
  write_copyright(root)
  write_changelog(root)
  run_in(root .. "/usr", (TIDY:gsub("%$libraries", libraries)))
end

local function write_control_files(root, fields, libraries)
  local soname = system.run { "readlink", root .. "/usr/" .. libraries .. "/libkeel.so" }
  local shlibs = ("libkeel %s keel (>= %s)\n"):format(soname:match "%.so%.(%d+)", fields.version)
  system.write(root .. "/DEBIAN/control", (CONTROL:gsub("%$(%l+)", fields)))
  system.write(root .. "/DEBIAN/shlibs", shlibs)
  system.write(root .. "/DEBIAN/triggers", "activate-noawait ldconfig\n")
  run_in(root, "find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums")
  run_in(root, "chmod -R go=rX,a-s .")
end

---@param build package.Build
---@param folder string
---@return string path
return function(build, folder)
  local scratch <close> = system.scratch_folder()
  local root = scratch.path .. "/debian/keel"
  local libraries = "lib/" .. system.run { "dpkg-architecture", "--query", "DEB_HOST_MULTIARCH" }
  system.run { "mkdir", "-p", root .. "/DEBIAN" }
  layout(build, { root = root .. "/usr", prefix = "/usr", libraries = libraries })
  follow_debian_policy(root, libraries)

  local fields = {
    version = release.version(),
    architecture = system.run { "dpkg", "--print-architecture" },
    maintainer = maintainer(),
    size = run_in(root, "du --summarize --apparent-size -k usr"):match "%d+",
    depends = dependencies(scratch.path),
    suggests = development_packages(),
    sources = built_in_sources(),
  }
  write_control_files(root, fields, libraries)
  local path = ("%s/keel_%s_%s.deb"):format(folder, fields.version, fields.architecture)
  local time = "SOURCE_DATE_EPOCH=" .. release.time()
  system.run { "env", time, "dpkg-deb", "--root-owner-group", "--build", root, path }
  return path
end
