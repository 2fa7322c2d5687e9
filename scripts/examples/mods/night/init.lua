-- Depends on the mod `bats`, and replaces the game's loading screen.
local draw = require "keel.draw"
local draw_bat = require "bats:wings"
local grid = require "keel.grid"
local loading = require "keel.loading"
local mods = require "keel.mods"

local STARS = 90
local BATS = 5

local bats = assert(mods.import "bats")

--- In a space that is 18 units high, from its middle.
---@param time number
local function draw_sky(time)
  for star = 1, STARS do
    draw.color(1, 1, 1, 0.5 + 0.3 * math.sin(time * 2 + star))
    draw.circle(grid.random(star, 0) * 36 - 18, grid.random(star, 1) * 12 - 9, 0.04)
  end
  draw.color(0.96, 0.93, 0.78)
  draw.circle(0, -2.5, 4)
  draw.color(0.05, 0.05, 0.13)
  draw.scale(2)
  for bat = 1, BATS do
    local angle = time + bat * 2 * math.pi / BATS
    draw_bat(math.cos(angle) * 1.2, math.sin(angle) * 1.1 - 1.25, time + bat)
  end
  draw.scale(0.5)
end

loading.set_screen {
  min_time = 1,
  draw = function(state)
    local width, height = draw.size()
    draw.clear(0.05, 0.05, 0.13)
    draw.translate(width / 2, height / 2)
    draw.scale(height / 18)
    draw_sky(state.elapsed)
    draw.color(0.96, 0.93, 0.78)
    local warning = ("Each bite costs %d gold"):format(bats.greed())
    draw.text(warning, 0, 3.6, { size = 0.9, font = "bold", align = "center" })
    draw.bar(-5, 5.6, 10, 0.2, state.progress or 0)
    draw.text(state.text or "", 0, 6.3, { size = 0.6, align = "center", fit = 20 })
  end,
}
