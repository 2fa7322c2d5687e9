local measure = require "measure"

local BLOCKS = 100 * measure.scale

local function run()
  local blocks = {}
  for index = 1, BLOCKS do
    local fields = { { "volume", 1 }, { "mode", "easy" } }
    blocks[index] = keel.settings.define { name = "Block" .. index, fields = fields }
  end
  return measure.repeated(function()
    for index, block in ipairs(blocks) do
      block.volume, block.mode = 2, "hard"
      keel.settings.reset("Block" .. index)
    end
    return #blocks
  end)
end

return {
  title = "Change and reset 200 settings",
  grows = "whole",
  keel = { host = "keel", run = run },
}
