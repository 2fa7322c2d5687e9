-- A console client written from docs/console-protocol.md, for tests that need the bytes themselves.
local unix = require "socket.unix"

local HEADER = ">BBI4BI4"
local TIMEOUT = 30
-- stylua: ignore
local KINDS = {
  "hello", "evaluate", "complete", "interrupt", "printed", "result", "error", "incomplete",
  "candidates", "output", "goodbye",
}

local wire = { GREETING = "KEELCON\1", INTERACTIVE = 2 }

local numbers = {}
for number, kind in ipairs(KINDS) do
  numbers[kind] = number
end

function wire.header(kind, text_size, detail)
  return HEADER:pack(numbers[kind], detail or 0, 0, 0, text_size)
end

function wire.frame(kind, text)
  return wire.header(kind, #text) .. text
end

function wire.hello(wishes)
  return wire.GREETING .. wire.header("hello", 0, wishes)
end

local Client = {}
Client.__index = Client

function Client:write(bytes)
  assert(self.socket:send(bytes))
end

function Client:send(kind, text)
  self:write(wire.frame(kind, text or ""))
end

function Client:read(size)
  return size == 0 and "" or assert(self.socket:receive(size))
end

-- The next frame, or nil once the game has hung up.
function Client:receive()
  local header, problem = self.socket:receive(HEADER:packsize())
  if not header then
    assert(problem ~= "timeout", "the game sent nothing")
    return nil
  end
  local kind, detail, number, name_size, text_size = HEADER:unpack(header)
  local name = self:read(name_size)
  local text = self:read(text_size)
  return { kind = KINDS[kind], detail = detail, number = number, name = name, text = text }
end

-- The next frame that is not output, and the output before it.
function Client:answer()
  local output = {}
  local frame = self:receive()
  while frame and (frame.kind == "printed" or frame.kind == "output") do
    table.insert(output, frame.text)
    frame = self:receive()
  end
  return frame, table.concat(output)
end

function Client:evaluate(code)
  self:send("evaluate", code)
  return self:answer()
end

-- Programs that the test has started share the descriptor, so closing it would not be enough.
function Client:close()
  self.socket:shutdown "both"
  self.socket:close()
end

-- Connects and reads the game's hello, without saying one.
function wire.connect(path)
  local client = setmetatable({ socket = unix.stream() }, Client)
  client.socket:settimeout(TIMEOUT)
  assert(client.socket:connect(path))
  assert(client:read(#wire.GREETING) == wire.GREETING)
  client.hello = client:receive()
  return client
end

function wire.join(path, wishes)
  local client = wire.connect(path)
  client:write(wire.hello(wishes))
  return client
end

return wire
