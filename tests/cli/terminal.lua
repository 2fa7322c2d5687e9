-- A real terminal for tests: a tmux server on a socket of its own, with a shell in it. There
-- `keel` is the binary under test, and the data and runtime folders are the terminal's own.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local PATIENCE_SECONDS = 20

local Terminal = {}
Terminal.__index = Terminal

function Terminal:tmux(...)
  return system.run { "tmux", "-u", "-f", "/dev/null", "-S", self.folder .. "/tmux", ... }
end

function Terminal:type(text)
  self:tmux("send-keys", "-l", "--", (text:gsub(";$", "\\;")))
end

-- Keys by tmux's names, such as "Up" and "C-c".
function Terminal:press(...)
  self:tmux("send-keys", ...)
end

function Terminal:enter(text)
  self:type(text .. "\r")
end

function Terminal:paste(text)
  self:tmux("set-buffer", text, ";", "paste-buffer", "-p")
end

-- The rows, without spaces at their ends or empty ones at the bottom.
function Terminal:screen()
  return (self:tmux("capture-pane", "-p"):gsub(" +\n", "\n"):gsub("%s+$", ""))
end

-- Polls until the screen matches the pattern, and returns the captures.
function Terminal:wait_for_match(pattern)
  local deadline = os.time() + PATIENCE_SECONDS
  repeat
    local screen = self:screen()
    if screen:find(pattern) then
      return screen:match(pattern)
    end
    system.run { "sleep", "0.02" }
  until os.time() > deadline
  lu.fail(("the screen never matched %q:\n%s"):format(pattern, self:screen()))
end

-- Polls until the screen ends with the text.
function Terminal:expect(text)
  self:wait_for_match(text:gsub("%p", "%%%0") .. "$")
end

function Terminal:__close()
  self:tmux "kill-server"
end

return function(files, width, height)
  local folder = support.write_tree(files or {})
  local terminal = setmetatable({ folder = folder }, Terminal)
  terminal.env = { XDG_RUNTIME_DIR = folder, XDG_DATA_HOME = folder .. "/data" }
  local shell = system.quote {
    "env",
    "XDG_RUNTIME_DIR=" .. folder,
    "XDG_DATA_HOME=" .. folder .. "/data",
    "PATH=" .. support.keel:match "(.*)/" .. ":" .. os.getenv "PATH",
    "LC_ALL=C",
    "PS1=$ ",
    "sh",
  }
  terminal:tmux("new-session", "-d", "-x", width or 80, "-y", height or 24, "-c", folder, shell)
  terminal:expect "$"
  return terminal
end
