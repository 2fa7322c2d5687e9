#include "host/cli/watch.h"

#include "bindings/runtime/reload.h"
#include "core/settings/settings.h"

enum { CENSUS_MILLISECONDS = 200 };

static void count_folder(void *count, const char *folder)
{
    (void)folder;
    ++*(size_t *)count;
}

// A number that rises when a package comes or goes, or a lone script uses another folder.
static size_t take_census(const Runtime *runtime)
{
    size_t gone = runtime->next_order - runtime->packages.count;
    size_t census = runtime->next_order + gone;
    if (runtime->game && keel_files_are_loose(runtime->game->files)) {
        keel_files_visit_used_folders(runtime->game->files, count_folder, &census);
    }
    return census;
}

static void check_census(uv_timer_t *timer)
{
    GameWatch *watch = KEEL_CONTAINER(timer, GameWatch, census_timer);
    if (take_census(watch->runtime) != watch->census) {
        watcher_wake(&watch->watcher);
    }
}

static void add_folder(void *watcher, const char *folder)
{
    watcher_add_folder(watcher, folder);
}

static void survey_package(GameWatch *watch, const Package *package)
{
    const char *folder = keel_files_folder(package->files);
    if (keel_files_are_loose(package->files)) {
        keel_files_visit_used_folders(package->files, add_folder, &watch->watcher);
    } else if (folder) {
        watcher_add_tree(&watch->watcher, folder);
    } else if (package->order >= watch->surveyed_order) {
        runtime_log(watch->runtime, KEEL_LOG_INFO,
                    "%s is a zip, and is not watched; unpack it to edit it live", package->path);
    }
}

static void survey(Watcher *watcher)
{
    GameWatch *watch = KEEL_CONTAINER(watcher, GameWatch, watcher);
    const Runtime *runtime = watch->runtime;
    for (size_t i = 0; i < runtime->packages.count; i++) {
        survey_package(watch, runtime->packages.items[i]);
    }
    watch->surveyed_order = runtime->next_order;
    watch->census = take_census(runtime);
    if (runtime->user_folder) {
        KeelBuffer path = {.memory = runtime->memory};
        keel_buffer_format(&path, "%s/%s", runtime->user_folder, KEEL_USER_SETTINGS_FILE);
        if (!path.failed) {
            watcher_add_file(watcher, path.bytes);
        }
        keel_buffer_free(&path);
    }
}

static void reload(Watcher *watcher, bool is_script_touched)
{
    GameWatch *watch = KEEL_CONTAINER(watcher, GameWatch, watcher);
    runtime_reload(watch->runtime, (ReloadRequest){.retries_failed = is_script_touched});
}

void game_watch_open(GameWatch *watch, uv_loop_t *loop, Runtime *runtime)
{
    *watch = (GameWatch){.runtime = runtime};
    watcher_open(&watch->watcher, loop, runtime->platform, runtime->memory,
                 (WatcherHooks){survey, reload});
    uv_timer_init(loop, &watch->census_timer);
    uv_timer_start(&watch->census_timer, check_census, CENSUS_MILLISECONDS, CENSUS_MILLISECONDS);
}

void game_watch_close(GameWatch *watch)
{
    uv_close((uv_handle_t *)&watch->census_timer, NULL);
    watcher_close(&watch->watcher);
}
