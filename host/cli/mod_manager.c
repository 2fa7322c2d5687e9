#include "host/cli/mod_manager.h"

#include "core/base/text.h"
#include "core/packages/path.h"

#include <stdio.h>

static void log_nothing(void *context, KeelLogLevel level, const char *package, const char *text,
                        size_t size)
{
    (void)context;
    (void)level;
    (void)package;
    (void)text;
    (void)size;
}

static KeelStatus read_game(ModManager *manager, const char *path, KeelError *error)
{
    const KeelPlatform *platform = &manager->host->platform;
    KeelMemory *memory = manager->host->memory;
    if (keel_path_has_extension(path, ".lua")) {
        // A lone script has no mods folder of its own, but it has a user folder.
        return keel_manifest_make(memory, "main", "0", "main", &manager->game) == KEEL_OK
                   ? keel_files_open_loose(platform, memory, ".", &manager->game_files, error)
                   : keel_fail_memory(error);
    }
    KeelStatus status = keel_files_open(platform, memory, path, &manager->game_files, error);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_manifest_read(platform, memory, manager->game_files, &manager->game, error);
}

KeelStatus manager_open(ModManager *manager, Host *host, const CommandLine *line, KeelError *error)
{
    *manager = (ModManager){.host = host, .line = line, .quiet = host->platform};
    manager->quiet.output.log = log_nothing;
    KeelStatus status = read_game(manager, line->operands.items[0], error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelBuffer folder = {.memory = host->memory};
    if (line->user_folder) {
        keel_buffer_append_text(&folder, line->user_folder);
    } else if (host->data_folder) {
        keel_buffer_format(&folder, "%s/%s", host->data_folder, manager->game.name);
    }
    manager->user_folder = folder.bytes;
    return folder.failed ? keel_fail_memory(error) : KEEL_OK;
}

void manager_close(ModManager *manager)
{
    catalog_free(&manager->catalog);
    keel_free(manager->user_folder);
    keel_manifest_free(&manager->game);
    keel_files_release(manager->game_files);
}

KeelStatus manager_search(ModManager *manager, const KeelPlatform *platform, KeelError *error)
{
    catalog_free(&manager->catalog);
    manager->catalog = (Catalog){.platform = platform, .memory = manager->host->memory};
    const ModSearch search = {
        .game = &manager->game,
        .game_files = manager->game_files,
        .user_folder = manager->user_folder,
        .paths = manager->line->mods.items,
        .path_count = manager->line->mods.count,
    };
    KeelStatus status = catalog_search(&manager->catalog, &search, error);
    if (status == KEEL_OK) {
        catalog_predict(&manager->catalog);
    }
    return status;
}

KeelStatus manager_find(ModManager *manager, const char *name, const Mod **mod, KeelError *error)
{
    KeelStatus status = manager_search(manager, &manager->quiet, error);
    *mod = catalog_find(&manager->catalog, name);
    if (status != KEEL_OK || *mod) {
        return status;
    }
    KeelNearest nearest = {.wanted = name};
    for (size_t i = 0; i < manager->catalog.mods.count; i++) {
        keel_nearest_offer(&nearest, manager->catalog.mods.items[i]->manifest.name);
    }
    return keel_fail(error, KEEL_NOT_FOUND, "%s has no mod '%s'%s", manager->game.name, name,
                     keel_nearest_hint(&nearest));
}

void manager_say(const ModManager *manager, const char *format, ...)
{
    KeelBuffer text = {.memory = manager->host->memory};
    KeelBuffer safe = text;
    va_list arguments;
    va_start(arguments, format);
    keel_buffer_format_list(&text, format, arguments);
    va_end(arguments);
    keel_text_escape(&safe, keel_buffer_text(&text), text.size);
    puts(keel_buffer_text(&safe));
    keel_buffer_free(&text);
    keel_buffer_free(&safe);
}

KeelStatus manager_say_effects(ModManager *manager, const char *name, KeelError *error)
{
    KeelStatus status = manager_search(manager, &manager->quiet, error);
    for (size_t i = 0; status == KEEL_OK && i < manager->catalog.mods.count; i++) {
        const Mod *mod = manager->catalog.mods.items[i];
        bool is_concerned = strcmp(mod->manifest.name, name) == 0 ||
                            keel_dependencies_include(&mod->manifest.dependencies, name);
        if (is_concerned && mod->state == MOD_SKIPPED && mod->reason) {
            manager_say(manager, "%s will be skipped: %s", mod->manifest.name, mod->reason);
        }
    }
    return status;
}
