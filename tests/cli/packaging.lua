-- What the tests of `make install` and `make dist` share.
local lu = require "luaunit"
local support = require "tests.cli.support"

local CONFIG = support.keel:match "([^/]+)/keel$"

local packaging = {}

-- Runs make on what is built already, as a user's shell would and not as a part of `make test`.
function packaging.make(arguments, options)
  options = options or {}
  options.env = options.env or {}
  for _, name in ipairs { "MAKEFLAGS", "MAKELEVEL", "PREFIX", "LIBDIR", "DESTDIR" } do
    options.env[name] = false
  end
  local words = { "make", "CONFIG=" .. CONFIG, "--assume-old=all" }
  table.insert(words, "--assume-old=build/packages/build")
  table.insert(words, "--assume-old=build/packages/deb")
  return support.run_program(table.move(arguments, 1, #arguments, #words + 1, words), options)
end

-- Returns what a program printed, given its result.
function packaging.succeeds(result)
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
  return result.stdout
end

function packaging.shell(script, options)
  return packaging.succeeds(support.run_program({ "sh", "-e", "-c", script }, options))
end

-- Text needs the screen module and a font.
function packaging.assert_draws_text(keel)
  local folder = support.write_tree { ["main.lua"] = "print(keel.draw.measure('Keel') > 0)" }
  local words = { keel, "run", "main.lua", "--frames", "1", "--screenshot", "shot.png" }
  lu.assertEquals(packaging.succeeds(support.run_program(words, { cwd = folder })), "true\n")
  lu.assertEquals(support.read_file(folder .. "/shot.png"):sub(2, 4), "PNG")
end

return packaging
