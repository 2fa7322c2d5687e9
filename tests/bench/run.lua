-- `make bench`: runs Keel and a peer in turn on each workload, or on those named as arguments,
-- and prints the median ratio of their times. With GROWTH set, it runs them at two sizes instead.
-- docs/performance.md describes the method.
package.path = "tests/bench/?.lua;" .. package.path

local hosts = require "hosts"
local measure = require "measure"
local system = require "tools.system"

local ROUNDS = math.max(5, math.tointeger(tonumber(os.getenv "ROUNDS" or 0)) or 0)
local WORKLOADS = "tests/bench/workloads"
local SCRATCH = "build/bench"
local SHARED = { "measure.lua", "crowd.lua", "swarm.lua", "ffi_grid.lua", "rooms.lua" }
local SCALE, MOST_GROWTH, GROWTH_ROUNDS = 10, 15, 3

-- Returns the side's command line. A side without a `run` function is an empty script.
local function set_up(name, role, side, scale)
  local folder = ("%s/%s/%s%s"):format(SCRATCH, name, role, scale or "")
  system.run { "rm", "-rf", folder }
  system.write(folder .. "/workload.lua", system.read(WORKLOADS .. "/" .. name .. ".lua"))
  for _, shared in ipairs(SHARED) do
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

local function check_checksums(name, role, ours, theirs)
  if ours.checksum ~= theirs.checksum then
    local message = "%s: Keel's checksum is %s, the %s's %s"
    error(message:format(name, ours.checksum, role, theirs.checksum), 0)
  end
end

-- Returns a list of reports for each role.
local function run_rounds(name, workload, roles)
  local sample = workload.keel.run and read_report or time_process
  local commands, reports = {}, {}
  for _, role in ipairs(roles) do
    commands[role], reports[role] = set_up(name, role, workload[role]), {}
  end
  for round = 1, ROUNDS do
    for _, role in ipairs(roles) do
      reports[role][round] = sample(commands[role])
      check_checksums(name, role, reports.keel[round], reports[role][round])
    end
  end
  return reports
end

local function median_of(reports, key)
  local values = {}
  for round, report in ipairs(reports) do
    values[round] = report[key]
  end
  return measure.median(values)
end

-- Round by round. Returns the median, the least and the greatest.
local function ratio_of(dividends, divisors)
  local ratios = {}
  for round, dividend in ipairs(dividends) do
    ratios[round] = dividend.seconds / divisors[round].seconds
  end
  local median = measure.median(ratios)
  return median, ratios[1], ratios[#ratios]
end

local function format_time(seconds)
  if seconds >= 1e-3 then
    return ("%.1f ms"):format(seconds * 1e3)
  elseif seconds >= 1e-6 then
    return ("%.1f µs"):format(seconds * 1e6)
  end
  return ("%.1f ns"):format(seconds * 1e9)
end

-- Empty where nothing was measured.
local function time_cell(reports, key)
  local seconds = median_of(reports, key)
  return seconds > 0 and format_time(seconds) or ""
end

local function verdict(target, is_met)
  return target .. (is_met and " met" or " MISSED")
end

-- `targets` may have `must_reach` and `aim`.
local function ratio_row(title, peer_name, targets, keel, peer)
  local ratio, least, greatest = ratio_of(peer, keel)
  local must_reach = targets.must_reach
  return {
    title,
    peer_name,
    time_cell(keel, "seconds"),
    time_cell(peer, "seconds"),
    ("%.2f× (%.2f to %.2f)"):format(ratio, least, greatest),
    must_reach and verdict(("%.3g×"):format(must_reach), ratio >= must_reach) or "",
    targets.aim and ("%.3g×"):format(targets.aim) or "",
    time_cell(keel, "frame"),
  }
end

local function traffic_row(name, workload, reports)
  local keel = ("%.0f bytes a second"):format(median_of(reports.keel, "traffic"))
  local peer = ("%.0f bytes a second"):format(median_of(reports.peer, "traffic"))
  local title = name:upper() .. " " .. workload.traffic_title
  return { title, workload.peer.name, keel, peer, "", "", "", "" }
end

local function title_of(name, workload)
  return name:upper() .. " " .. workload.title
end

local function peer_rows(name, workload)
  local title, second = title_of(name, workload), workload.second_peer
  local reports = run_rounds(name, workload, { "keel", "peer", second and "second_peer" })
  local rows = { ratio_row(title, workload.peer.name, workload, reports.keel, reports.peer) }
  if second then
    table.insert(rows, ratio_row(title, second.name, second, reports.keel, reports.second_peer))
  end
  if workload.traffic_title then
    table.insert(rows, traffic_row(name, workload, reports))
  end
  return rows
end

-- An amount has no peer and hardly varies, so one run shows it. It is reported in place of seconds.
local function amount_row(name, workload)
  local report = read_report(set_up(name, "keel", workload.keel))
  local amount, unit = report.seconds, workload.unit
  local target = verdict(unit:format(workload.at_most), amount <= workload.at_most)
  local frame = time_cell({ report }, "frame")
  return { workload.title, "", unit:format(amount), "", "", target, "", frame }
end

-- For a workload that has no peer. One whose whole process is timed must log nothing.
local function lone_row(name, workload)
  if not workload.keel.run then
    local log = system.shell(system.quote(set_up(name, "keel", workload.keel)) .. " 2>&1")
    assert(log == "", log)
  end
  local reports = run_rounds(name, workload, { "keel" }).keel
  local time, frame = time_cell(reports, "seconds"), time_cell(reports, "frame")
  return { title_of(name, workload), "", time, "", "", "", "", frame }
end

local function speed_rows(name, workload)
  if workload.at_most then
    return { amount_row(name, workload) }
  end
  return workload.peer and peer_rows(name, workload) or { lone_row(name, workload) }
end

-- One side at the usual size and at ten times that, in turn. Returns its growth and both reports.
local function grow(name, workload, role)
  local small_command = set_up(name, role, workload[role])
  local large_command = set_up(name, role, workload[role], SCALE)
  local small, large = {}, {}
  for round = 1, GROWTH_ROUNDS do
    small[round] = read_report(small_command)
    large[round] = read_report(large_command)
  end
  return ratio_of(large, small) * (workload.grows == "each" and SCALE or 1), small, large
end

-- The peer shows what the machine's caches add to any program's growth.
local function peer_growth_cells(name, workload, ours)
  if not workload.peer then
    return "", ""
  end
  local growth, _, theirs = grow(name, workload, "peer")
  check_checksums(name, "peer", ours[1], theirs[1])
  return ("%.1f×"):format(growth), ("%.2f×"):format((ratio_of(theirs, ours)))
end

local function growth_rows(name, workload)
  local growth, small, large = grow(name, workload, "keel")
  return {
    {
      title_of(name, workload),
      time_cell(small, "seconds"),
      time_cell(large, "seconds"),
      verdict(("%.1f×"):format(growth), growth <= MOST_GROWTH),
      peer_growth_cells(name, workload, large),
    },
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

local SPEED_HEADINGS = {
  "Workload",
  "Peer",
  "Keel",
  "Peer's time",
  "Ratio (range)",
  "Must reach",
  "Aim",
  "Longest frame",
}
local GROWTH_HEADINGS =
  { "Workload", "Keel", "At ten times the size", "Growth", "Peer's growth", "Ratio at that size" }

local is_growth = (os.getenv "GROWTH" or "") ~= ""
local rows = { is_growth and GROWTH_HEADINGS or SPEED_HEADINGS }
for _, name in ipairs(chosen_workloads()) do
  local workload = require("workloads." .. name)
  if workload.grows or not is_growth then
    io.stderr:write(("Running %s\n"):format(name))
    if workload.prepare then
      workload.prepare(system)
    end
    local added = (is_growth and growth_rows or speed_rows)(name, workload)
    table.move(added, 1, #added, #rows + 1, rows)
  end
end
print_table(rows)
