-- `make bench`: runs Keel and a peer in turn on each workload, or on those named as arguments,
-- and prints the median ratio of their times. docs/performance.md describes the method.
package.path = "tests/bench/?.lua;" .. package.path

local hosts = require "hosts"
local measure = require "measure"
local system = require "tools.system"

local ROUNDS = math.max(5, math.tointeger(tonumber(os.getenv "ROUNDS" or 0)) or 0)
local WORKLOADS = "tests/bench/workloads"
local SCRATCH = "build/bench"
local SCALE, MOST_GROWTH = 10, 15

-- Returns the side's command line. A side without a `run` function is an empty script.
local function set_up(name, role, side, scale)
  local folder = ("%s/%s/%s%s"):format(SCRATCH, name, role, scale or "")
  system.run { "rm", "-rf", folder }
  system.write(folder .. "/workload.lua", system.read(WORKLOADS .. "/" .. name .. ".lua"))
  for _, shared in ipairs { "measure.lua", "crowd.lua" } do
    local source = system.read("tests/bench/" .. shared)
    source = source:gsub("measure%.scale = 1", "measure.scale = " .. (scale or 1))
    system.write(folder .. "/" .. shared, source)
  end
  local code = ('require("measure").report(require("workload").%s.run())'):format(role)
  return hosts[side.host](folder, side, side.run and code or "")
end

local function read_report(command)
  local output = system.run(command)
  local seconds, checksum, longest_frame, traffic = output:match "result (%S+) (%S+) (%S+) (%S+)"
  assert(seconds, system.quote(command) .. " reported no result:\n" .. output)
  return {
    seconds = tonumber(seconds),
    checksum = checksum,
    frame = tonumber(longest_frame),
    traffic = tonumber(traffic),
  }
end

local function time_process(command)
  local path = SCRATCH .. "/process.json"
  local options = "--shell=none --warmup=3 --runs=30 --export-json=" .. path
  local output, status =
    system.shell(("hyperfine %s %s 2>&1"):format(options, system.quote { system.quote(command) }))
  assert(status == 0, output)
  local seconds = tonumber(system.read(path):match '"median": ([^,]+)')
  return { seconds = seconds, checksum = "none", frame = 0 }
end

local function run_rounds(name, workload)
  local sample = workload.keel.run and read_report or time_process
  local keel_command = set_up(name, "keel", workload.keel)
  local peer_command = set_up(name, "peer", workload.peer)
  local series = { keel = {}, peer = {}, ratio = {}, frame = {} }
  for round = 1, ROUNDS do
    local keel, peer = sample(keel_command), sample(peer_command)
    if keel.checksum ~= peer.checksum then
      error(
        ("%s: Keel's checksum is %s, the peer's %s"):format(name, keel.checksum, peer.checksum),
        0
      )
    end
    series.keel[round], series.peer[round] = keel.seconds, peer.seconds
    series.ratio[round], series.frame[round] = peer.seconds / keel.seconds, keel.frame
    series.traffic = { keel = keel.traffic, peer = peer.traffic }
  end
  return series
end

local function format_time(seconds)
  if seconds >= 1e-3 then
    return ("%.1f ms"):format(seconds * 1e3)
  elseif seconds >= 1e-6 then
    return ("%.1f µs"):format(seconds * 1e6)
  end
  return ("%.1f ns"):format(seconds * 1e9)
end

local function table_row(name, workload, series)
  local ratio, frame = measure.median(series.ratio), measure.median(series.frame)
  local verdict = ratio >= workload.must_reach and "met" or "MISSED"
  return {
    name:upper() .. " " .. workload.title,
    workload.peer.name,
    format_time(measure.median(series.keel)),
    format_time(measure.median(series.peer)),
    ("%.2f× (%.2f to %.2f)"):format(ratio, series.ratio[1], series.ratio[ROUNDS]),
    ("%.3g× %s"):format(workload.must_reach, verdict),
    ("%.3g×"):format(workload.aim),
    frame > 0 and format_time(frame) or "",
  }
end

-- The bytes are the same in each round.
local function traffic_row(name, workload, series)
  local keel = ("%.0f bytes a second"):format(series.traffic.keel)
  local peer = ("%.0f bytes a second"):format(series.traffic.peer)
  local title = name:upper() .. " " .. workload.traffic_title
  return { title, workload.peer.name, keel, peer, "", "", "", "" }
end

-- Memory has no peer and hardly varies, so one run shows it. It is reported in place of seconds.
local function memory_row(name, workload)
  local report = read_report(set_up(name, "keel", workload.keel))
  local bytes = ("%.0f bytes"):format(report.seconds)
  local verdict = report.seconds <= workload.most_bytes and "met" or "MISSED"
  local target = ("%d bytes %s"):format(workload.most_bytes, verdict)
  return { workload.title, "", bytes, "", "", target, "", format_time(report.frame) }
end

-- For a workload that has no peer, and is run for its longest frame.
local function frame_row(name, workload)
  local command, times, frames = set_up(name, "keel", workload.keel), {}, {}
  for round = 1, ROUNDS do
    local report = read_report(command)
    times[round], frames[round] = report.seconds, report.frame
  end
  local time, frame = format_time(measure.median(times)), format_time(measure.median(frames))
  return { name:upper() .. " " .. workload.title, "", time, "", "", "", "", frame }
end

-- For a workload that has no peer, and whose whole process is timed. It must log nothing.
local function process_row(name, workload)
  local command, times = set_up(name, "keel", workload.keel), {}
  local log = system.shell(system.quote(command) .. " 2>&1")
  assert(log == "", log)
  for round = 1, ROUNDS do
    times[round] = time_process(command).seconds
  end
  local time = format_time(measure.median(times))
  return { name:upper() .. " " .. workload.title, "", time, "", "", "", "", "" }
end

-- Keel alone, at the usual size and at ten times that, in turn.
local function growth_row(name, workload)
  local small = set_up(name, "keel", workload.keel)
  local large = set_up(name, "keel", workload.keel, SCALE)
  local items = workload.grows == "each" and SCALE or 1
  local before, after, growths, frames = {}, {}, {}, {}
  for round = 1, 3 do
    before[round] = read_report(small).seconds
    local report = read_report(large)
    after[round], frames[round] = report.seconds, report.frame
    growths[round] = items * after[round] / before[round]
  end
  local growth, frame = measure.median(growths), measure.median(frames)
  return {
    name:upper() .. " " .. workload.title,
    format_time(measure.median(before)),
    format_time(measure.median(after)),
    ("%.1f× %s"):format(growth, growth <= MOST_GROWTH and "met" or "MISSED"),
    frame > 0 and format_time(frame) or "",
  }
end

-- In Markdown, aligned so that it reads in a terminal too.
local function print_table(rows)
  local widths, rule = {}, {}
  for column in ipairs(rows[1]) do
    for _, row in ipairs(rows) do
      widths[column] = math.max(widths[column] or 0, utf8.len(row[column]))
    end
    rule[column] = ("-"):rep(widths[column])
  end
  table.insert(rows, 2, rule)
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      io.write("| ", cell, (" "):rep(widths[column] - utf8.len(cell) + 1))
    end
    io.write "|\n"
  end
end

local function chosen_workloads()
  local all = {}
  for index, path in ipairs(system.find(WORKLOADS, "*.lua")) do
    all[index] = path:match "([^/]+)%.lua$"
  end
  local chosen = {}
  for index, name in ipairs(arg) do
    chosen[index] = name:lower()
    if not system.exists(WORKLOADS .. "/" .. chosen[index] .. ".lua") then
      io.stderr:write(("No workload '%s'. There are: %s\n"):format(name, table.concat(all, " ")))
      os.exit(2)
    end
  end
  return #chosen > 0 and chosen or all
end

if os.getenv "GROWTH" then
  local rows = { { "Workload", "Keel", "At ten times the size", "Growth", "Longest frame" } }
  for _, name in ipairs(chosen_workloads()) do
    local workload = require("workloads." .. name)
    if workload.grows then
      io.stderr:write(("Running %s\n"):format(name))
      if workload.prepare then
        workload.prepare(system)
      end
      table.insert(rows, growth_row(name, workload))
    end
  end
  print_table(rows)
  return
end

local rows = {
  {
    "Workload",
    "Peer",
    "Keel",
    "Peer's time",
    "Ratio (range)",
    "Must reach",
    "Aim",
    "Longest frame",
  },
}
for _, name in ipairs(chosen_workloads()) do
  local workload = require("workloads." .. name)
  if workload.prepare then
    workload.prepare(system)
  end
  if workload.most_bytes then
    io.stderr:write(("Running %s\n"):format(name))
    table.insert(rows, memory_row(name, workload))
  else
    io.stderr:write(("Running %s, %d rounds\n"):format(name, ROUNDS))
    local row = workload.is_frame_only and frame_row(name, workload)
      or workload.is_process_only and process_row(name, workload)
    local series = not row and run_rounds(name, workload)
    table.insert(rows, row or table_row(name, workload, series))
    if workload.traffic_title then
      table.insert(rows, traffic_row(name, workload, series))
    end
  end
end
print_table(rows)
