-- Turns the text of a failure into the verdict that luaunit's reports expect.
local lu = require "luaunit"

local HEADING = "stack traceback:"

---@alias testing.Verdict { status: string, msg: string?, trace: string? }

-- The lines of a traceback that are the package's own.
---@param traceback string
---@return string[]
local function own_frames(traceback)
  local frames = {}
  for line in traceback:gmatch "\n%s*([^\n]+)" do
    local is_ours = line:find "^keel:" or line:find "^%[C%]" or line:find "^%(%.%.%.tail"
    if not is_ours and not line:find "[/\\]luaunit%.lua:%d+:" then
      table.insert(frames, line)
    end
  end
  return frames
end

---@param text string
---@param prefix string
---@return string? before, string? after
local function split(text, prefix)
  local first, last = text:find(prefix, 1, true)
  if first then
    return text:sub(1, first - 1), text:sub(last + 1)
  end
end

---@param failure string a message and perhaps a traceback; empty for a test that passed
---@return testing.Verdict
return function(failure)
  if failure == "" then
    return { status = lu.NodeStatus.SUCCESS }
  end
  local message, traceback = split(failure, "\n" .. HEADING)
  message = message or failure
  local _, reason = split(message, lu.SKIP_PREFIX)
  if reason then
    return { status = lu.NodeStatus.SKIP, msg = reason }
  end

  local frames = own_frames(traceback or "")
  local place = frames[1] and frames[1]:match "^.-:%d+: "
  if place and not message:find "^[^\n]-:%d+: " then
    message = place .. message
  end
  local before, after = split(message, lu.FAILURE_PREFIX)
  return {
    status = before and lu.NodeStatus.FAIL or lu.NodeStatus.ERROR,
    msg = before and before .. after or message,
    trace = frames[1] and HEADING .. "\n\t" .. table.concat(frames, "\n\t") or "",
  }
end
