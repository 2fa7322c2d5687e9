#include "host/platform/screen_loader.h"

#include "core/base/version.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define MODULE_FILE "libkeel_screen.so"

// Room for the program's folder and what we add to it.
enum { FOLDER_SIZE = PATH_MAX + 32, PATH_SIZE = FOLDER_SIZE + 32 };

// The library is never unloaded, since graphics drivers leave threads and exit handlers behind.
static KeelStatus load_from(ScreenLoader *loader, const char *folder, KeelError *error)
{
    char path[PATH_SIZE];
    char font_folder[PATH_SIZE];
    snprintf(path, sizeof path, "%s/" MODULE_FILE, folder);
    snprintf(font_folder, sizeof font_folder, "%s/fonts", folder);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return keel_fail(error, KEEL_IO_ERROR,
                         "the screen module does not load (%s); it needs SDL2 and FreeType",
                         dlerror());
    }
    const ScreenModule *module = dlsym(library, SCREEN_MODULE_SYMBOL);
    if (!module || strcmp(module->version, KEEL_VERSION) != 0) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s is not the screen module of Keel " KEEL_VERSION "; install Keel again",
                         path);
    }
    KeelStatus status = module->open(loader->memory, font_folder, &loader->screen, error);
    if (status == KEEL_OK) {
        loader->module = module;
    }
    return status;
}

// Of the file that this code is in: the program, or libkeel.so.
static bool find_own_folder(char folder[PATH_MAX])
{
    static const char here = 0;
    Dl_info info;
    struct link_map *file = NULL;
    bool is_library = dladdr1(&here, &info, (void **)&file, RTLD_DL_LINKMAP) && file->l_name[0];
    size_t size = PATH_MAX;
    bool is_found =
        is_library ? realpath(file->l_name, folder) != NULL : uv_exepath(folder, &size) == 0;
    char *last_slash = is_found ? strrchr(folder, '/') : NULL;
    if (last_slash) {
        *last_slash = '\0';
    }
    return last_slash != NULL;
}

static bool holds_module(const char *folder)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/" MODULE_FILE, folder);
    return access(path, F_OK) == 0;
}

// An engine that links libkeel.a may be anywhere, so pkg-config gives it a run path to the module.
static bool find_on_search_path(char folder[FOLDER_SIZE])
{
    union {
        Dl_serinfo list;
        char room[4 * PATH_MAX];
    } search;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &search.list) != 0 ||
        search.list.dls_size > sizeof search ||
        dlinfo(program, RTLD_DI_SERINFO, &search.list) != 0) {
        return false;
    }
    const Dl_serpath *places = search.list.dls_serpath;
    for (size_t i = 0; i < search.list.dls_cnt; i++) {
        snprintf(folder, FOLDER_SIZE, "%s", places[i].dls_name);
        if (holds_module(folder)) {
            return true;
        }
    }
    return false;
}

static KeelStatus find_and_load(ScreenLoader *loader, KeelError *error)
{
    // The last two lead there from lib/, and from a folder such as lib/x86_64-linux-gnu/.
    static const char *const PLACES[] = {"", "/../lib/keel", "/keel", "/../keel"};
    char start[PATH_MAX];
    if (loader->folder) {
        snprintf(start, sizeof start, "%s", loader->folder);
    } else if (!find_own_folder(start)) {
        return keel_fail(error, KEEL_NOT_FOUND, "cannot tell where Keel is installed");
    }
    char folder[FOLDER_SIZE];
    for (size_t i = 0; i < KEEL_COUNT(PLACES); i++) {
        snprintf(folder, sizeof folder, "%s%s", start, PLACES[i]);
        if (holds_module(folder)) {
            return load_from(loader, folder, error);
        }
    }
    if (!loader->folder && find_on_search_path(folder)) {
        return load_from(loader, folder, error);
    }
    return keel_fail(error, KEEL_NOT_FOUND,
                     "the screen module is missing; put " MODULE_FILE " in %s or in %s%s", start,
                     start, PLACES[1]);
}

static KeelStatus load(ScreenLoader *loader, KeelError *error)
{
    if (!loader->module && loader->failure == KEEL_OK) {
        loader->failure = find_and_load(loader, &loader->reason);
    }
    if (!loader->module) {
        return keel_fail(error, loader->failure, "%s", loader->reason.message);
    }
    return KEEL_OK;
}

static KeelStatus font_metrics(void *context, const KeelFont *font, KeelFontMetrics *metrics,
                               KeelError *error)
{
    KeelStatus status = load(context, error);
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return status == KEEL_OK ? screen->font_metrics(screen->context, font, metrics, error) : status;
}

static double advance(void *context, const KeelFont *font, uint32_t previous, uint32_t character,
                      double *kerning)
{
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return screen->advance(screen->context, font, previous, character, kerning);
}

static KeelStatus find_glyph(void *context, const KeelFont *font, uint32_t character, int size,
                             KeelGlyph *glyph, KeelError *error)
{
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return screen->glyph(screen->context, font, character, size, glyph, error);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] != '\0';
}

static KeelStatus open_window(void *context, const char *title, int width, int height,
                              KeelError *error)
{
    ScreenLoader *loader = context;
    if (!loader->allows_window) {
        return keel_fail(error, KEEL_REFUSED, "this run opens no window");
    }
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("SDL_VIDEODRIVER")) {
        return keel_fail(error, KEEL_NOT_FOUND, "there is no display");
    }
    KeelStatus status = load(loader, error);
    const KeelScreen *screen = &loader->screen;
    return status == KEEL_OK ? screen->open_window(screen->context, title, width, height, error)
                             : status;
}

static KeelScreenSize window_size(void *context)
{
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return screen->window_size(screen->context);
}

static KeelStatus present(void *context, const KeelMesh *mesh, KeelError *error)
{
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return screen->present(screen->context, mesh, error);
}

static bool poll_window(void *context, struct KeelEvent *event, bool *wants_to_close)
{
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return screen->poll(screen->context, event, wants_to_close);
}

static KeelStatus capture(void *context, const KeelMesh *mesh, KeelBuffer *png, KeelError *error)
{
    KeelStatus status = load(context, error);
    const KeelScreen *screen = &((ScreenLoader *)context)->screen;
    return status == KEEL_OK ? screen->capture(screen->context, mesh, png, error) : status;
}

KeelScreen screen_loader_open(ScreenLoader *loader, KeelMemory *memory)
{
    *loader = (ScreenLoader){.memory = memory};
    return (KeelScreen){
        .context = loader,
        .font_metrics = font_metrics,
        .advance = advance,
        .glyph = find_glyph,
        .open_window = open_window,
        .window_size = window_size,
        .present = present,
        .poll = poll_window,
        .capture = capture,
    };
}

void screen_loader_close(ScreenLoader *loader)
{
    if (loader->module) {
        loader->module->close(loader->screen.context);
    }
}
