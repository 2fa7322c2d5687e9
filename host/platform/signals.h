// The process's signals. Handlers have no context, so this state is the process's too.
#pragma once

#include <stdbool.h>
#include <uv.h>

// Makes a write to a closed pipe, or beyond the file size limit, fail instead of killing.
void signals_survive_failed_writes(void);

// From now on SIGINT or SIGTERM only asks the process to stop, and a second one ends it.
void signals_catch_stop(void);
bool signals_stop_is_asked(void);

// Has a request to stop wake a loop that sleeps. Give NULL before the handle closes.
void signals_set_waker(uv_async_t *waker);

// uv_thread_create, for a thread that no signal is delivered to: those are for the game's thread.
int signals_start_deaf_thread(uv_thread_t *thread, uv_thread_cb run, void *context);
