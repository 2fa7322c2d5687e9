// A game that did not load has no package to watch, and perhaps no folder yet, so this polls.
#include "host/cli/recovery.h"

#include "bindings/screens/canvas.h"
#include "host/cli/fingerprint.h"
#include "host/cli/game.h"

enum { POLL_MILLISECONDS = 100 };

typedef struct SavePoll {
    uv_timer_t timer;
    Runtime *runtime;
    Run *run;
    uint64_t seen;
} SavePoll;

// Two looks must agree, so that a file is not loaded half saved.
static void look_for_save(uv_timer_t *timer)
{
    SavePoll *poll = KEEL_CONTAINER(timer, SavePoll, timer);
    uint64_t fingerprint = game_fingerprint(poll->run->path);
    if (fingerprint != poll->run->fingerprint && fingerprint == poll->seen) {
        poll->run->failure.wants_retry = true;
        runtime_quit(poll->runtime, 0);
    }
    poll->seen = fingerprint;
}

// Steps a runtime that shows the failure until the run is over or `wants_retry` is set.
static void wait_for_retry(Run *run, Runtime *runtime)
{
    Host *host = run->host;
    FrameLoop loop;
    KeelError error;
    if (frame_loop_open(&loop, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        return;
    }
    SavePoll poll = {.runtime = runtime, .run = run, .seen = run->fingerprint};
    uv_timer_init(&loop.events, &poll.timer);
    if (run->failure.is_watched) {
        uv_timer_start(&poll.timer, look_for_save, POLL_MILLISECONDS, POLL_MILLISECONDS);
    }
    Pace pace = run->line->pace;
    pace.is_fast = pace.is_fast && pace.has_frame_limit; // or it would spin while a person reads
    frame_loop_run(&loop, runtime, &host->output, pace);
    uv_close((uv_handle_t *)&poll.timer, NULL);
    frame_loop_close(&loop);
}

void recovery_note_failure(Run *run, Runtime *runtime)
{
    const CommandLine *line = run->line;
    if (!run->has_window || canvas_of(runtime)->has_window) {
        run->size = canvas_size(runtime);
    }
    run->has_window |= canvas_of(runtime)->has_window;
    keel_buffer_free(&run->report);
    run->report.memory = run->host->memory;
    keel_buffer_append_text(&run->report,
                            runtime->load_failure ? runtime->load_failure : "the log says why");
    const char *text = keel_buffer_text(&run->report);
    run_answer_clients(run, KEEL_CONSOLE_ERROR, line->has_prompt ? "the game did not load" : text,
                       "main");
    bool is_batch = run->client >= 0 && !line->has_prompt;
    run->failure = (LoadFailure){
        .text = text,
        .is_watched = line->pace.is_watching && !is_batch,
        .has_console = run->server && !is_batch,
    };
}

bool recovery_show_failure(Run *run)
{
    LoadFailure *failure = &run->failure;
    bool can_recover = failure->is_watched || failure->has_console;
    bool stays = can_recover || (run->has_window && run->client < 0);
    if (!run->path || !(stays || run->line->screenshot_path)) {
        return false;
    }
    RuntimeOptions options = run->options;
    options.user_folder = NULL;
    options.data_folder = NULL;
    options.setting_overrides = (TextList){0};
    Runtime *runtime = game_create(run->host, &options);
    if (!runtime) {
        return false;
    }
    if (runtime_load_empty_game(runtime, ".") &&
        (!can_recover || run_admit_clients(run, runtime))) {
        canvas_of(runtime)->size = run->size;
        if (run->has_window || failure->is_watched) {
            run_take_window(run, runtime, "The game did not load");
            run->has_window = canvas_of(runtime)->has_window;
        }
        error_screen_show(runtime, failure);
        if (can_recover) {
            runtime_log(runtime, KEEL_LOG_INFO, "the game did not load; fix it and %s",
                        failure->is_watched ? "save" : "type :reload");
        }
        if (stays) {
            wait_for_retry(run, runtime);
        }
        run_take_screenshot(runtime, failure->wants_retry ? NULL : run->line->screenshot_path);
    }
    game_close(runtime);
    return failure->wants_retry;
}
