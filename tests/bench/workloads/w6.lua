-- Neither side has a `run`, so each is an empty script, and the whole process is timed.
return {
  title = "Start and exit",
  must_reach = 2,
  aim = 5,
  keel = { host = "keel" },
  peer = { host = "love", name = "LÖVE, headless" },
}
