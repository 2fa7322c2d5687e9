// A new package is the built-in files below templates/common/ and templates/KIND/.
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/packages/path.h"
#include "host/cli/commands.h"
#include "host/cli/inspection.h"
#include "host/platform/builtin.h"

#include <stdio.h>
#include <stdlib.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { NAME_LIMIT = 64 };

typedef struct NewPackage {
    Host *host;
    const char *folder;
    bool is_mod;
    char name[NAME_LIMIT + 1];
    KeelBuffer depends;
    KeelBuffer path; // of the file in hand
} NewPackage;

// One step for one template, whose destination is in `path`.
typedef KeelStatus Step(NewPackage *package, const KeelEmbeddedFile *file, KeelError *error);

// The path's last name, with one `_` for each run of characters that a package's name cannot have.
static void derive_name(const char *path, char name[NAME_LIMIT + 1])
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/') {
        end--;
    }
    const char *start = end;
    while (start > path && start[-1] != '/') {
        start--;
    }
    size_t size = 0;
    for (const char *at = start; at < end && size < NAME_LIMIT; at++) {
        if (strchr(NAME_CHARACTERS, *at) && (size > 0 || *at != '-')) {
            name[size++] = *at;
        } else if (size > 0 && name[size - 1] != '_' && strpbrk(at, NAME_CHARACTERS)) {
            name[size++] = '_';
        }
    }
    name[size] = '\0';
}

static KeelStatus choose_name(NewPackage *package, KeelError *error)
{
    const KeelFileSystem *disk = &package->host->platform.files;
    derive_name(package->folder, package->name);
    // "." has no name of its own.
    if (*package->name == '\0' &&
        disk->resolve(disk->context, package->folder, &package->path, NULL) == KEEL_OK) {
        derive_name(keel_buffer_text(&package->path), package->name);
    }
    if (*package->name == '\0' || keel_text_equal_ignoring_case(package->name, "keel")) {
        return keel_fail(error, KEEL_INVALID,
                         "no package can be named after '%s'; use a folder such as night_raid",
                         package->folder);
    }
    return KEEL_OK;
}

static KeelStatus depend_on(NewPackage *package, const char *path, KeelError *error)
{
    Inspection game;
    inspection_open(&game, package->host, path);
    KeelStatus status = KEEL_OK;
    if (game.problem_count > 0) {
        status = keel_fail(error, KEEL_INVALID, "--game takes a game's folder or zip");
    } else if (keel_text_equal_ignoring_case(game.manifest.name, package->name)) {
        status = keel_fail(error, KEEL_INVALID, "the game is named '%s' too; choose another folder",
                           package->name);
    } else {
        keel_buffer_format(&package->depends, " %s >= %s", game.manifest.name,
                           game.manifest.version);
    }
    inspection_close(&game);
    return package->depends.failed ? keel_fail_memory(error) : status;
}

static void fill_in(const NewPackage *package, const char *text, KeelBuffer *out)
{
    const char *const blanks[][2] = {
        {"{{name}}", package->name},
        {"{{keel}}", KEEL_VERSION},
        {"{{depends}}", keel_buffer_text(&package->depends)},
    };
    while (*text != '\0') {
        size_t i = 0;
        while (i < KEEL_COUNT(blanks) && !keel_text_starts_with(text, blanks[i][0])) {
            i++;
        }
        if (i < KEEL_COUNT(blanks)) {
            keel_buffer_append_text(out, blanks[i][1]);
            text += strlen(blanks[i][0]);
        } else {
            keel_buffer_append_byte(out, *text++);
        }
    }
}

static KeelStatus refuse_existing(NewPackage *package, const KeelEmbeddedFile *file,
                                  KeelError *error)
{
    (void)file;
    const KeelFileSystem *disk = &package->host->platform.files;
    KeelPathInfo info;
    KeelStatus status = disk->inspect(disk->context, package->path.bytes, &info, error);
    if (status == KEEL_OK) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s exists already, so nothing was written; choose another folder",
                         package->path.bytes);
    }
    return status == KEEL_NOT_FOUND ? KEEL_OK : status;
}

static KeelStatus write_file(NewPackage *package, const KeelEmbeddedFile *file, KeelError *error)
{
    const KeelFileSystem *disk = &package->host->platform.files;
    KeelBuffer text = {.memory = package->host->memory};
    fill_in(package, file->bytes, &text);
    KeelStatus status = text.failed ? keel_fail_memory(error)
                                    : disk->replace(disk->context, package->path.bytes, text.bytes,
                                                    text.size, error);
    keel_buffer_free(&text);
    return status;
}

static KeelStatus remove_file(NewPackage *package, const KeelEmbeddedFile *file, KeelError *error)
{
    (void)file;
    const KeelFileSystem *disk = &package->host->platform.files;
    (void)disk->remove(disk->context, package->path.bytes, error);
    return KEEL_OK;
}

static KeelStatus for_each_template(NewPackage *package, Step *step, KeelError *error)
{
    const char *kind = package->is_mod ? "templates/mod/" : "templates/game/";
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < builtin_file_count; i++) {
        const KeelEmbeddedFile *file = &builtin_files[i];
        const char *start = keel_text_starts_with(file->path, kind) ? kind : "templates/common/";
        if (!keel_text_starts_with(file->path, start)) {
            continue;
        }
        const char *name = file->path + strlen(start);
        keel_buffer_truncate(&package->path, 0);
        keel_buffer_append_text(&package->path, package->folder);
        keel_path_append(&package->path, name, strlen(name));
        status = package->path.failed ? keel_fail_memory(error) : step(package, file, error);
    }
    return status;
}

static KeelStatus create(NewPackage *package, const char *game_path, KeelError *error)
{
    KeelStatus status = choose_name(package, error);
    if (status == KEEL_OK && game_path) {
        status = depend_on(package, game_path, error);
    }
    if (status == KEEL_OK) {
        status = for_each_template(package, refuse_existing, error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    status = for_each_template(package, write_file, error);
    if (status != KEEL_OK) {
        (void)for_each_template(package, remove_file, NULL);
    }
    return status;
}

int new_command(Host *host, const CommandLine *line)
{
    const char *const *words = line->operands.items;
    if (line->operands.count != 2 || *words[1] == '\0' ||
        (strcmp(words[0], "game") != 0 && strcmp(words[0], "mod") != 0)) {
        return refuse_command_line(host, line, "write 'keel new game DIR' or 'keel new mod DIR'");
    }
    NewPackage package = {
        .host = host,
        .folder = words[1],
        .is_mod = strcmp(words[0], "mod") == 0,
        .depends.memory = host->memory,
        .path.memory = host->memory,
    };
    if (line->game_path && !package.is_mod) {
        return refuse_command_line(host, line, "--game is for 'keel new mod'");
    }
    KeelError error;
    KeelStatus status = create(&package, line->game_path, &error);
    if (status == KEEL_OK) {
        printf("Made the %s %s. Start with its init.lua.\n", words[0], package.name);
    } else {
        output_error(&host->output, "%s", error.message);
    }
    keel_buffer_free(&package.depends);
    keel_buffer_free(&package.path);
    return status == KEEL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
