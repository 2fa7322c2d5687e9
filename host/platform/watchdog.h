// The watchdog, on timers that signal the thread which set them. It takes SIGURG for itself.
#pragma once

#include "core/base/watchdog.h"

KeelWatchdog host_watchdog(void);
