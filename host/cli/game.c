#include "host/cli/game.h"

#include "bindings/mods/startup.h"
#include "bindings/modules/modules.h"
#include "host/cli/watch.h"
#include "host/platform/builtin.h"

#include <stdlib.h>

RuntimeOptions game_options(const Host *host, const CommandLine *line)
{
    return (RuntimeOptions){
        .platform = &host->platform,
        .modules = standard_modules,
        .builtin_files = builtin_files,
        .builtin_file_count = builtin_file_count,
        .rate = line->rate,
        .cpu_limit = (double)line->cpu_limit / 1000,
        .memory_limit = (size_t)line->memory_limit << 20,
        .is_watched = line->screenshot_path != NULL,
        .is_examined = true,
        // Lua's own seed is the same for a whole second where addresses are not randomised.
        .has_seed = true,
        .seed = line->has_seed ? line->seed : (int64_t)uv_hrtime(),
        .user_folder = line->user_folder,
        .data_folder = host->data_folder,
        .setting_overrides = words_from(&line->setting_overrides, 0),
    };
}

Runtime *game_create(Host *host, const RuntimeOptions *options)
{
    Runtime *runtime = NULL;
    KeelStatus status = runtime_create(options, &runtime);
    if (status != KEEL_OK) {
        output_error(&host->output, "cannot start: %s", keel_status_text(status));
        return NULL;
    }
    return runtime;
}

bool game_load_mods(Runtime *runtime, const CommandLine *line)
{
    return mods_load_all(runtime, words_from(&line->mods, 0));
}

void game_play(Host *host, Runtime *runtime, Pace pace)
{
    FrameLoop loop;
    KeelError error;
    if (frame_loop_open(&loop, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        runtime_quit(runtime, EXIT_FAILURE);
        return;
    }
    GameWatch watch;
    if (pace.is_watching) {
        game_watch_open(&watch, &loop.events, runtime);
    }
    frame_loop_run(&loop, runtime, &host->output, pace);
    if (pace.is_watching) {
        game_watch_close(&watch);
    }
    frame_loop_close(&loop);
}

int game_close(Runtime *runtime)
{
    int status = runtime_end(runtime);
    runtime_destroy(runtime);
    return status;
}
