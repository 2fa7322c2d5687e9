-- What the player sees and can do at the gate: before the first game, and after each.
local app = require "keel.app"
local clock = require "keel.clock"
local draw = require "keel.draw"
local gate = require "gate"
local messages = require "keel.messages"
local mods = require "keel.mods"
local net = require "keel.net"
local options = require "options"
local quest = require "quest"
local scenery = require "scenery"
local task = require "keel.task"

local menu = {}

local can_continue = false
local trouble = ""

--- Looks for a save, which is too slow to do in every frame.
function menu.refresh()
  can_continue = net.is_server() and quest.has_save()
  trouble = ""
end

local function resume()
  local _, message = quest.resume()
  trouble = message or ""
end

--- A new game replaces the save, so Enter starts one only if the server has none.
---@param key string
function menu.press(key)
  if key == "return" and can_continue then
    task.spawn(resume)
  elseif key == "return" or key == "n" then
    messages.send("Dungeon.Quest.Begin", key == "n" and "afresh" or "as saved", { to = "server" })
  elseif key == "q" then
    app.quit()
  end
end

---@param outcome table?
---@return string heading, string story
local function tell(outcome)
  if not outcome then
    return "DUNGEON", "The crown lies four floors down, and each stair asks for gold."
  end
  local score = ("%d gold found. Your best is %d."):format(outcome.gold, options.general.best_gold)
  return outcome.has_won and "THE CROWN IS YOURS" or "THE SLIMES WIN", score
end

---@return string
local function list_mods()
  local names = {}
  for _, mod in ipairs(mods.list()) do
    if mod.state == "loaded" then
      table.insert(names, mod.name)
    end
  end
  return #names > 0 and "Mods: " .. table.concat(names, ", ") or ""
end

---@return string
local function list_keys()
  if not net.is_server() then
    return "Enter: play      N: new game" -- a client cannot see the server's save
  end
  return can_continue and "Enter: continue      N: new game" or "Enter: new game"
end

local function draw_crown()
  local y = 8 + 1.5 * math.sin(clock.now() * 2)
  draw.push()
  draw.color(1, 0.85, 0.35, 0.6)
  scenery.draw_sprite_at("glow", 0, y, 70)
  draw.color(1, 1, 1)
  scenery.draw_sprite_at("crown", 0, y, 32)
  draw.pop()
end

function menu.draw()
  local outcome = quest.outcome()
  local heading, story = tell(outcome)
  gate.draw(heading, clock.now())
  if outcome and outcome.has_won then
    draw_crown()
  end
  draw.text(story, 0, 48, { size = 6, align = "center" })
  draw.color(1, 0.72, 0.3)
  draw.text(list_keys() .. "      Q: quit", 0, 61, { size = 7, font = "bold", align = "center" })
  draw.color(0.7, 0.65, 0.6)
  local footnote = trouble ~= "" and trouble or list_mods()
  draw.text(footnote, 0, 77, { size = 4.5, align = "center", fit = 280 })
end

messages.listen("Dungeon.Quest.Ended", function(outcome)
  options.general.best_gold = math.max(options.general.best_gold, outcome.gold)
  menu.refresh()
end)

return menu
