-- What the tests share.
local Floor = require "floor"
local maze = require "maze"
local testing = require "keel.testing"

local play = {}

--- Starts the game, and presses Enter at the gate.
---@return keel.Actor hero
function play.begin()
  testing.start()
  keel.loading.wait()
  play.press "return"
  return keel.players.me().pawn
end

--- Presses a key, and waits for what it loads.
function play.press(key)
  testing.advance(1)
  testing.key(key)
  testing.step()
  keel.loading.wait()
  testing.advance(1)
end

--- The way out of the first room: the key that leads there, and the name of its door.
function play.way_out()
  if maze.along(Floor.current().seed, 1) == 1 then
    return "right", "door_east"
  end
  return "up", "door_north"
end

function play.move_to_exit(hero)
  local cx, cy = Floor.current():exit_cell()
  hero:set_position(keel.grid.cell_center(cx, cy, require("room").SIZE))
  testing.step(5)
end

function play.strike_down(hero)
  hero:get("Hero").hearts = 1
  keel.world.spawn("slime", { position = { hero:position() } })
  testing.step(2)
end

--- All the text on the screen. It is also for clients.
function play.screen()
  local texts = {}
  for _, command in ipairs(testing.drawn()) do
    texts[#texts + 1] = command.text
  end
  return table.concat(texts, "\n")
end

return play
