-- Sparks and rising words. The server tells of them, and each machine shows its own.
local draw = require "keel.draw"
local messages = require "keel.messages"
local tags = require "keel.tags"
local world = require "keel.world"

local LIFE = 1.2
local SPARKS = 10
local COLORS = {
  ["Dungeon.Effect.Good"] = { 1, 0.85, 0.35 },
  ["Dungeon.Effect.Bad"] = { 1, 0.35, 0.3 },
  ["Dungeon.Effect.Splash"] = { 0.46, 0.8, 0.42 },
}

local effects = {}

local Effect = world.component {
  name = "Effect",
  layer = 4,
  fields = { { "color", { 1, 1, 1 } }, { "text", "" }, { "age", 0 } },
}

---@param dt number
function Effect:tick(dt)
  self.age = self.age + dt
  if self.age >= LIFE then
    self.actor:destroy()
  end
end

function Effect:draw()
  local x, y = self.actor:position()
  local red, green, blue = table.unpack(self.color)
  local done = self.age / LIFE
  local spread = math.min(3 * done, 1)
  draw.color(red, green, blue, 1 - spread)
  for spark = 1, SPARKS do
    local angle = spark * 2 * math.pi / SPARKS
    draw.circle(x + math.cos(angle) * spread * 1.4, y + math.sin(angle) * spread * 1.4, 0.1)
  end
  draw.color(red, green, blue, 1 - done ^ 3)
  draw.text(self.text, x, y - 1.3 - done, { size = 0.5, font = "bold", align = "center" })
end

messages.listen("Dungeon.Effect", function(event, channel)
  local effect = { text = event.text }
  for tag, color in pairs(COLORS) do
    if tags.matches(channel, tag) then
      effect.color = color
    end
  end
  world.spawn { position = event.position, components = { Effect = effect }, save = false }
end, { match = "partial" })

--- For the server.
---@param kind string "Good", "Bad" or "Splash", or a tag below one, such as "Good.Gold"
---@param actor keel.Actor where it happens
---@param text string?
function effects.show(kind, actor, text)
  local event = { position = { actor:position() }, text = text }
  messages.send("Dungeon.Effect." .. kind, event, { to = "clients" })
end

return effects
