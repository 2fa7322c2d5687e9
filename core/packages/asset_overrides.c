#include "core/packages/overrides.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/packages/path.h"

#include <stdio.h>

#define FOLDER "overrides/"
#define EVERY_OVERRIDE FOLDER "*/**"

static bool is_asset(const char *path)
{
    return !keel_path_has_extension(path, ".lua") &&
           !keel_text_equal_ignoring_case(path, KEEL_MANIFEST_FILE);
}

static const KeelFile *find(KeelFiles *files, const char *path)
{
    const KeelFile *file = NULL;
    return keel_files_find(files, path, &file, NULL) == KEEL_OK ? file : NULL;
}

bool keel_overrides_exist(KeelFiles *files, KeelMemory *memory)
{
    KeelFileList list = {0};
    KeelStatus status = keel_files_list(files, EVERY_OVERRIDE, memory, &list, NULL);
    bool may_exist = status != KEEL_OK || list.count > 0;
    keel_array_free(&list);
    return may_exist;
}

const KeelFile *keel_override_find(KeelFiles *files, const char *package, const KeelFile *file)
{
    char path[KEEL_PATH_LIMIT + 1];
    int size = snprintf(path, sizeof path, FOLDER "%s/%s", package, keel_file_path(file));
    return size <= KEEL_PATH_LIMIT && is_asset(keel_file_path(file)) ? find(files, path) : NULL;
}

void keel_override_report_broken(const KeelOutput *output, KeelMemory *memory,
                                 const KeelFile *override, const char *reason)
{
    keel_log(output, memory, KEEL_LOG_WARNING, NULL,
             "the override %s is broken, so the original is used: %s", keel_file_location(override),
             reason);
}

// The last mod after `loser` that has the path, or else `loser`.
static size_t find_winner(KeelFiles *const *mods, size_t count, size_t loser, const char *path)
{
    size_t winner = count - 1;
    while (winner > loser && !find(mods[winner], path)) {
        winner--;
    }
    return winner;
}

// Turns "overrides/base/a.png" into "base:a.png". False if the path replaces no asset.
static bool name_asset(const char *path, char name[static KEEL_PATH_LIMIT])
{
    (void)snprintf(name, KEEL_PATH_LIMIT, "%s", strchr(path, '/') + 1);
    char *slash = strchr(name, '/');
    if (!slash) {
        return false;
    }
    *slash = ':';
    return is_asset(slash + 1);
}

KeelStatus keel_overrides_visit_clashes(KeelFiles *const *mods, size_t count, KeelMemory *memory,
                                        KeelVisitClash *visit, void *context, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t loser = 0; loser < count && status == KEEL_OK; loser++) {
        KeelFileList list = {0};
        status = keel_files_list(mods[loser], EVERY_OVERRIDE, memory, &list, error);
        for (size_t i = 0; i < list.count; i++) {
            const char *path = keel_file_path(list.items[i]);
            size_t winner = find_winner(mods, count, loser, path);
            char asset[KEEL_PATH_LIMIT];
            if (winner != loser && name_asset(path, asset)) {
                visit(context, asset, winner, loser);
            }
        }
        keel_array_free(&list);
    }
    return status;
}
