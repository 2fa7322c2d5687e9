#include "host/platform/watcher.h"

#include "core/base/array.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/packages/path.h"

#include <sys/stat.h>

enum {
    QUIET_MILLISECONDS = 50,           // end a burst
    LONGEST_BURST_MILLISECONDS = 1000, // or a file that is written all the time would stall us
};

typedef struct Watch {
    uv_fs_event_t handle;
    Watcher *watcher;
    KeelLink link;
    KeelBuffer key;   // the folder's path, a NUL, and the only name that counts there or ""
    ino_t inode;      // of the folder that is being watched, which may have left the path
    bool may_be_gone; // a new folder can have the inode of a removed one
    bool is_wanted;   // by the survey that is under way
    bool is_shallow;  // the folders in it are not surveyed
} Watch;

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_litter(const char *name)
{
    static const char *const ENDINGS[] = {
        "~", ".swp", ".swx", ".tmp", ".bak", ".crswap", "___jb_tmp___", "___jb_old___",
    };
    for (size_t i = 0; i < KEEL_COUNT(ENDINGS); i++) {
        if (keel_text_ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return name[0] == '.' || name[0] == '#' || strcmp(name, "4913") == 0; // Vim's probe
}

static bool is_script(const char *name)
{
    return keel_path_has_extension(name, ".lua");
}

static bool is_empty_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size == 0;
}

static bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

// NULL when out of memory.
static char *join(const Watcher *watcher, const char *folder, const char *name)
{
    KeelBuffer path = {.memory = watcher->memory};
    keel_buffer_format(&path, "%s/%s", folder, name);
    if (path.failed) {
        keel_buffer_free(&path);
    }
    return path.bytes;
}

static void report_failure(Watcher *watcher, const char *folder, int code)
{
    if (code == watcher->last_failure || code == UV_ENOENT) {
        return;
    }
    watcher->last_failure = code;
    const char *reason = uv_strerror(code);
    if (code == UV_ENOSPC) {
        reason = "the system's limit of watched folders is reached; raise "
                 "fs.inotify.max_user_watches with sysctl";
    } else if (code == UV_EMFILE) {
        reason = "the system's limit of watching programs or of open files is reached; raise "
                 "fs.inotify.max_user_instances with sysctl, or ulimit -n";
    }
    keel_log(&watcher->platform->output, watcher->memory, KEEL_LOG_WARNING, NULL,
             "cannot watch %s, so changes will be missed: %s", folder, reason);
}

static void free_watch(uv_handle_t *handle)
{
    Watch *watch = KEEL_CONTAINER(handle, Watch, handle);
    keel_buffer_free(&watch->key);
    keel_free(watch);
}

static void drop_unwanted(Watcher *watcher)
{
    for (KeelLink *link = watcher->watches.first; link;) {
        Watch *watch = KEEL_CONTAINER(link, Watch, link);
        link = link->next;
        if (!watch->is_wanted) {
            keel_map_remove(&watcher->watches_by_key, watch->key.bytes, watch->key.size);
            keel_list_remove(&watch->link);
            uv_close((uv_handle_t *)&watch->handle, free_watch);
        }
        watch->is_wanted = false;
    }
}

static void survey(Watcher *watcher)
{
    watcher->hooks.survey(watcher);
    drop_unwanted(watcher);
}

static bool may_prolong_burst(const Watcher *watcher)
{
    return uv_now(watcher->timer.loop) - watcher->burst_began_at < LONGEST_BURST_MILLISECONDS;
}

static void end_burst(uv_timer_t *timer)
{
    Watcher *watcher = KEEL_CONTAINER(timer, Watcher, timer);
    if (watcher->emptied && is_empty_file(watcher->emptied) && may_prolong_burst(watcher)) {
        uv_timer_start(timer, end_burst, QUIET_MILLISECONDS, 0);
        return;
    }
    survey(watcher);
    bool is_script_touched = watcher->is_script_touched;
    watcher->is_script_touched = false;
    keel_free(watcher->emptied);
    watcher->emptied = NULL;
    watcher->hooks.changed(watcher, is_script_touched);
}

void watcher_wake(Watcher *watcher)
{
    if (!uv_is_active((uv_handle_t *)&watcher->timer)) {
        watcher->burst_began_at = uv_now(watcher->timer.loop);
    }
    if (may_prolong_burst(watcher)) {
        uv_timer_start(&watcher->timer, end_burst, QUIET_MILLISECONDS, 0);
    }
}

static void note_change(const Watch *watch, const char *name)
{
    Watcher *watcher = watch->watcher;
    char *path = join(watcher, watch->key.bytes, name);
    // A new folder that will not be surveyed may hold scripts.
    watcher->is_script_touched |= is_script(name) || (path && watch->is_shallow && is_folder(path));
    if (path && is_empty_file(path)) {
        keel_free(watcher->emptied);
        watcher->emptied = path;
    } else {
        keel_free(path);
    }
    watcher_wake(watcher);
}

static void hear(uv_fs_event_t *handle, const char *name, int events, int status)
{
    Watch *watch = KEEL_CONTAINER(handle, Watch, handle);
    const char *folder = watch->key.bytes;
    const char *only_name = folder + strlen(folder) + 1;
    // What befalls the folder itself comes under its own name.
    if (status != 0 || !name || ((events & UV_RENAME) && strcmp(name, last_name(folder)) == 0)) {
        watch->may_be_gone = true;
        watcher_wake(watch->watcher);
    } else if (*only_name ? strcmp(name, only_name) == 0 : !is_litter(name)) {
        note_change(watch, name);
    }
}

// Finds or makes it. NULL when out of memory.
static Watch *get_watch(Watcher *watcher, const char *folder, const char *only_name)
{
    KeelBuffer key = {.memory = watcher->memory};
    keel_buffer_format(&key, "%s%c%s", folder, '\0', only_name);
    Watch *watch = key.failed ? NULL : keel_map_get(&watcher->watches_by_key, key.bytes, key.size);
    if (watch || key.failed) {
        keel_buffer_free(&key);
        return watch;
    }
    watch = keel_allocate(watcher->memory, sizeof *watch);
    if (!watch ||
        !keel_map_put(watcher->memory, &watcher->watches_by_key, key.bytes, key.size, watch)) {
        keel_buffer_free(&key);
        keel_free(watch);
        return NULL;
    }
    watch->watcher = watcher;
    watch->key = key;
    uv_fs_event_init(watcher->timer.loop, &watch->handle);
    keel_list_append(&watcher->watches, &watch->link);
    return watch;
}

// Says whether the watch has only now begun.
static bool add(Watcher *watcher, const char *folder, const char *only_name, bool is_shallow)
{
    struct stat info;
    if (stat(folder, &info) != 0) {
        return false;
    }
    Watch *watch = get_watch(watcher, folder, only_name);
    if (!watch) {
        report_failure(watcher, folder, UV_ENOMEM);
        return false;
    }
    watch->is_wanted = true;
    watch->is_shallow = is_shallow;
    if (watch->inode == info.st_ino && !watch->may_be_gone) {
        return false;
    }
    uv_fs_event_stop(&watch->handle);
    int result = uv_fs_event_start(&watch->handle, hear, folder, 0);
    watch->inode = info.st_ino;
    watch->may_be_gone = result != 0;
    if (result != 0) {
        report_failure(watcher, folder, result);
    }
    return result == 0;
}

typedef struct Visit {
    Watcher *watcher;
    const char *folder;
    bool is_new;
} Visit;

// A package's links stay within it, and so need not be followed.
static KeelStatus visit_child(void *context, const char *name, KeelPathInfo info, KeelError *error)
{
    (void)error;
    const Visit *visit = context;
    if (info.kind != KEEL_PATH_FOLDER) {
        visit->watcher->is_script_touched |= visit->is_new && is_script(name) && !is_litter(name);
    } else if (name[0] != '.') {
        char *path = join(visit->watcher, visit->folder, name);
        if (path) {
            watcher_add_tree(visit->watcher, path);
        }
        keel_free(path);
    }
    return KEEL_OK;
}

void watcher_add_tree(Watcher *watcher, const char *path)
{
    const KeelFileSystem *files = &watcher->platform->files;
    Visit visit = {watcher, path, add(watcher, path, "", false)};
    KeelError error;
    if (files->list(files->context, path, (KeelFolderVisitor){&visit, visit_child}, &error) ==
        KEEL_NOT_FOUND) {
        watcher_add_file(watcher, path); // it may come back
    }
}

void watcher_add_folder(Watcher *watcher, const char *path)
{
    // It may be too large to look through for scripts that came before the watch.
    watcher->is_script_touched |= add(watcher, path, "", true);
}

// Watches the nearest folder that exists for the next name on the way to the file.
void watcher_add_file(Watcher *watcher, const char *path)
{
    char *folder = keel_copy_text(watcher->memory, path);
    if (!folder) {
        report_failure(watcher, path, UV_ENOMEM);
        return;
    }
    char *slash = NULL;
    while ((slash = strrchr(folder, '/'))) {
        *slash = '\0';
        if (slash == folder || (slash[1] != '\0' && is_folder(folder))) {
            break;
        }
    }
    if (slash) {
        add(watcher, slash == folder ? "/" : folder, slash + 1, false);
    } else {
        add(watcher, ".", folder, false);
    }
    keel_free(folder);
}

void watcher_open(Watcher *watcher, uv_loop_t *loop, const KeelPlatform *platform,
                  KeelMemory *memory, WatcherHooks hooks)
{
    *watcher = (Watcher){.platform = platform, .memory = memory, .hooks = hooks};
    uv_timer_init(loop, &watcher->timer);
    survey(watcher);
    watcher_wake(watcher);
}

void watcher_close(Watcher *watcher)
{
    drop_unwanted(watcher);
    keel_map_free(&watcher->watches_by_key);
    keel_free(watcher->emptied);
    uv_close((uv_handle_t *)&watcher->timer, NULL);
}
