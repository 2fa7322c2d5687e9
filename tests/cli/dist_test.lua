local lu = require "luaunit"
local packaging = require "tests.cli.packaging"
local support = require "tests.cli.support"

local make, shell, succeeds = packaging.make, packaging.shell, packaging.succeeds

local VERSION = succeeds(support.run { "--version" }):match "keel (%S+)"

local function write(goal, options)
  local output = succeeds(make({ goal, "DISTDIR=" .. support.temp_dir() }, options))
  return output:match "Wrote ([^\n]+)"
end

function test_the_archive_holds_the_sources_and_makes_itself_again_without_git()
  local archive, folder = write "archive", support.temp_dir()
  succeeds(support.run_program { "tar", "-xf", archive, "-C", folder })
  local sources = folder .. "/keel-" .. VERSION
  lu.assertEquals(support.read_file(sources .. "/Makefile"), support.read_file "Makefile")
  lu.assertTrue(support.exists(sources .. "/scripts/templates/common/.luarc.json"))
  lu.assertEquals(
    shell("test -x vendor/install.sh; ls -d build .git || true", { cwd = sources }),
    ""
  )

  support.write_tree(
    { ["build/a.o"] = "", ["scripts/examples/dungeon/assets/a.png"] = "" },
    sources
  )
  succeeds(support.run_program { "cmp", archive, write("archive", { cwd = sources }) })
end

function test_the_deb_names_what_is_loaded_at_run_time_and_its_program_runs()
  lu.skipIf(not support.exists "/etc/debian_version", "only Debian and its kin build a .deb")
  local deb = write("deb", { env = { DPKG_DEB_COMPRESSOR_TYPE = "none" } })
  local depends = succeeds(support.run_program { "dpkg-deb", "--field", deb, "Depends" })
  for name in ("libc6 libuv1 libsdl2 libfreetype6 libzip libedit2 dejavu lua-unit"):gmatch "%S+" do
    lu.assertStrContains(depends, name)
  end
  lu.assertNotStrContains(depends, "keel")

  local root = support.temp_dir()
  succeeds(support.run_program { "dpkg-deb", "--raw-extract", deb, root })
  shell("md5sum --check --quiet DEBIAN/md5sums", { cwd = root })
  lu.assertStrContains(
    support.read_file(root .. "/DEBIAN/control"),
    "\nVersion: " .. VERSION .. "\n"
  )
  lu.assertStrContains(support.read_file(root .. "/usr/share/doc/keel/copyright"), "PUC-Rio")
  packaging.assert_draws_text(root .. "/usr/bin/keel")
end

support.main()
