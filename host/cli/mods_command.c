#include "bindings/mods/disabled.h"
#include "core/base/text.h"
#include "core/packages/overrides.h"
#include "host/cli/commands.h"
#include "host/cli/mod_manager.h"

#include <stdlib.h>

static int widen(int width, const char *text)
{
    int size = (int)strlen(text);
    return size > width ? size : width;
}

static void print_mods(const ModManager *manager)
{
    static const char *const SOURCES[] = {
        [MOD_FROM_GAME] = "game", [MOD_FROM_USER] = "user", [MOD_FROM_PATH] = "--mod"};
    const Catalog *catalog = &manager->catalog;
    int name_width = 0;
    int version_width = 0;
    for (size_t i = 0; i < catalog->mods.count; i++) {
        name_width = widen(name_width, catalog->mods.items[i]->manifest.name);
        version_width = widen(version_width, catalog->mods.items[i]->manifest.version);
    }
    for (size_t i = 0; i < catalog->mods.count; i++) {
        const Mod *mod = catalog->mods.items[i];
        // No script has run, so "loaded" would claim too much.
        const char *state = mod->state == MOD_LOADED ? "enabled" : mod_state_name(mod->state);
        manager_say(manager, "%-*s  %-*s  %-5s  %-8s  %s", name_width, mod->manifest.name,
                    version_width, mod->manifest.version, SOURCES[mod->source], state, mod->path);
        if (mod->reason) {
            manager_say(manager, "  %s", mod->reason);
        }
    }
    if (catalog->mods.count == 0) {
        manager_say(manager, "%s has no mods", manager->game.name);
    }
}

// The mods that will load, in their order.
typedef struct Rivals {
    const ModManager *manager;
    KEEL_ARRAY(KeelFiles *) files;
    KEEL_ARRAY(const char *) names;
} Rivals;

static void print_clash(void *context, const char *asset, size_t winner, size_t loser)
{
    const Rivals *rivals = context;
    manager_say(rivals->manager, "clash: %s comes from %s, not %s", asset,
                rivals->names.items[winner], rivals->names.items[loser]);
}

static KeelStatus print_clashes(const ModManager *manager, KeelError *error)
{
    KeelMemory *memory = manager->host->memory;
    Rivals rivals = {.manager = manager};
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < manager->catalog.mods.count; i++) {
        const Mod *mod = manager->catalog.mods.items[i];
        if (mod->state == MOD_LOADED &&
            !(keel_array_push(memory, &rivals.files, mod->files) &&
              keel_array_push(memory, &rivals.names, mod->manifest.name))) {
            status = keel_fail_memory(error);
        }
    }
    if (status == KEEL_OK) {
        status = keel_overrides_visit_clashes(rivals.files.items, rivals.files.count, memory,
                                              print_clash, &rivals, error);
    }
    keel_array_free(&rivals.files);
    keel_array_free(&rivals.names);
    return status;
}

static KeelStatus list(ModManager *manager, const char *unused, KeelError *error)
{
    (void)unused;
    KeelStatus status = manager_search(manager, &manager->host->platform, error);
    if (status != KEEL_OK) {
        return status;
    }
    print_mods(manager);
    return print_clashes(manager, error);
}

static KeelStatus check_switchable(ModManager *manager, const char *name, KeelError *error)
{
    const Mod *mod = NULL;
    KeelStatus status = manager_find(manager, name, &mod, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!keel_package_name_is_valid(name)) {
        return keel_fail(error, KEEL_INVALID, "%s cannot be read; mend or remove it", mod->path);
    }
    return KEEL_OK;
}

static KeelStatus set_disabled(ModManager *manager, const char *name, bool is_disabled,
                               KeelError *error)
{
    Host *host = manager->host;
    DisabledMods disabled = {0};
    KeelStatus status = check_switchable(manager, name, error);
    if (status == KEEL_OK) {
        status = disabled_mods_read(&disabled, &host->platform, host->memory, manager->user_folder,
                                    error);
    }
    if (status == KEEL_OK) {
        status = disabled_mods_set(&disabled, &host->platform, name, is_disabled, error);
    }
    disabled_mods_free(&disabled);
    if (status != KEEL_OK) {
        return status;
    }
    manager_say(manager, "%s %s", is_disabled ? "disabled" : "enabled", name);
    return manager_say_effects(manager, name, error);
}

static KeelStatus enable(ModManager *manager, const char *name, KeelError *error)
{
    return set_disabled(manager, name, false, error);
}

static KeelStatus disable(ModManager *manager, const char *name, KeelError *error)
{
    return set_disabled(manager, name, true, error);
}

typedef struct Action {
    const char *name;
    const char *operand; // NULL for the action that takes none, and changes nothing
    KeelStatus (*run)(ModManager *manager, const char *operand, KeelError *error);
} Action;

static const Action ACTIONS[] = {
    {"list", NULL, list},
    {"install", "one ZIP", manager_install},
    {"remove", "one NAME", manager_remove},
    {"enable", "one NAME", enable},
    {"disable", "one NAME", disable},
};

static int run_action(Host *host, const CommandLine *line, const Action *action)
{
    if (action->operand ? line->operands.count != 3 : line->operands.count > 2) {
        return refuse_command_line(host, line, "'%s' takes %s", action->name,
                                   action->operand ? action->operand : "no more words");
    }
    ModManager manager;
    KeelError error;
    KeelStatus status = manager_open(&manager, host, line, &error);
    if (status == KEEL_OK && action->operand && !manager.user_folder) {
        status = keel_fail(&error, KEEL_NOT_FOUND, "there is no user folder; give --user-dir DIR");
    }
    if (status == KEEL_OK) {
        status = action->run(&manager, action->operand ? line->operands.items[2] : NULL, &error);
    }
    if (status != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
    }
    manager_close(&manager);
    return status == KEEL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int mods_command(Host *host, const CommandLine *line)
{
    if (line->operands.count == 0) {
        return refuse_command_line(host, line, "name the game: a package folder or a zip");
    }
    const char *name = line->operands.count > 1 ? line->operands.items[1] : "list";
    KeelNearest nearest = {.wanted = name};
    for (size_t i = 0; i < KEEL_COUNT(ACTIONS); i++) {
        if (strcmp(name, ACTIONS[i].name) == 0) {
            return run_action(host, line, &ACTIONS[i]);
        }
        keel_nearest_offer(&nearest, ACTIONS[i].name);
    }
    return refuse_command_line(host, line, "unknown action '%s'%s", name,
                               keel_nearest_hint(&nearest));
}
