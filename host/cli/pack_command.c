#include "core/base/text.h"
#include "core/packages/ignore.h"
#include "core/packages/path.h"
#include "host/cli/commands.h"
#include "host/cli/inspection.h"
#include "host/platform/zip_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_listed(const KeelFileList *list, const char *path)
{
    for (size_t i = 0; i < list->count; i++) {
        if (keel_text_equal_ignoring_case(keel_file_path(list->items[i]), path)) {
            return true;
        }
    }
    return false;
}

// Hears of each name at the top of the package, so that the file's own letter case is free too.
static KeelStatus apply_if_ignore_file(void *context, const char *name, KeelPathInfo info,
                                       KeelError *error)
{
    (void)info;
    if (!keel_text_equal_ignoring_case(name, KEEL_IGNORE_FILE)) {
        return KEEL_OK;
    }
    Inspection *inspection = context;
    const KeelFileSystem *disk = &inspection->host->platform.files;
    KeelBuffer path = {.memory = inspection->host->memory};
    KeelBuffer text = {.memory = inspection->host->memory};
    keel_buffer_append_text(&path, keel_files_folder(inspection->files));
    keel_path_append(&path, name, strlen(name));
    KeelStatus status =
        path.failed ? keel_fail_memory(error)
                    : disk->read(disk->context, path.bytes, KEEL_MANIFEST_LIMIT, &text, error);
    if (status == KEEL_OK) {
        status = keel_ignore_apply(&text, path.bytes, &inspection->list, error);
    }
    keel_buffer_free(&path);
    keel_buffer_free(&text);
    return status;
}

// The tests, and the zips of this version and earlier ones.
static KeelStatus leave_out_by_default(Inspection *inspection, KeelError *error)
{
    KeelBuffer rules = {.memory = inspection->host->memory};
    keel_buffer_append_text(&rules, "/tests/\n");
    if (inspection->manifest.name) {
        keel_buffer_format(&rules, "%s_[0-9]*.zip\n", inspection->manifest.name);
    }
    KeelStatus status = rules.failed ? keel_fail_memory(error)
                                     : keel_ignore_apply(&rules, "", &inspection->list, error);
    keel_buffer_free(&rules);
    return status;
}

static void leave_out_file(KeelFileList *list, const char *path)
{
    struct stat wanted;
    if (!path || stat(path, &wanted) != 0) {
        return;
    }
    for (size_t i = list->count; i-- > 0;) {
        struct stat found;
        if (stat(keel_file_location(list->items[i]), &found) == 0 &&
            found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino) {
            keel_array_remove(list, i);
        }
    }
}

static KeelStatus choose_files(Inspection *inspection, const char *output_path, KeelError *error)
{
    const char *folder = keel_files_folder(inspection->files);
    if (!folder) {
        return keel_fail(error, KEEL_INVALID, "%s is packed already; name a package's folder",
                         inspection->path);
    }
    leave_out_file(&inspection->list, output_path);
    bool had_init = is_listed(&inspection->list, "init.lua");
    const KeelFileSystem *disk = &inspection->host->platform.files;
    KeelFolderVisitor visitor = {inspection, apply_if_ignore_file};
    KeelStatus status = disk->list(disk->context, folder, visitor, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!is_listed(&inspection->list, KEEL_MANIFEST_FILE) ||
        had_init != is_listed(&inspection->list, "init.lua")) {
        return keel_fail(error, KEEL_INVALID,
                         "the " KEEL_IGNORE_FILE " of %s leaves out mod.ini or init.lua; end it "
                         "with the lines !/mod.ini and !/init.lua",
                         inspection->path);
    }
    return leave_out_by_default(inspection, error);
}

static KeelStatus write_zip(const Inspection *inspection, const char *path, KeelError *error)
{
    const KeelFileSystem *disk = &inspection->host->platform.files;
    KeelBuffer name = {.memory = inspection->host->memory};
    KeelBuffer zip = {.memory = inspection->host->memory};
    keel_buffer_format(&name, "%s_%s.zip", inspection->manifest.name, inspection->manifest.version);
    path = path ? path : name.bytes;
    KeelStatus status =
        name.failed ? keel_fail_memory(error) : zip_writer_pack(&inspection->list, &zip, error);
    if (status == KEEL_OK) {
        status = disk->replace(disk->context, path, zip.bytes, zip.size, error);
    }
    if (status == KEEL_OK) {
        puts(path);
    }
    keel_buffer_free(&name);
    keel_buffer_free(&zip);
    return status;
}

int pack_command(Host *host, const CommandLine *line)
{
    if (line->operands.count != 1) {
        return refuse_command_line(host, line, "name one package's folder, such as '.'");
    }
    Inspection inspection;
    KeelError error;
    if (inspection_open(&inspection, host, line->operands.items[0]) &&
        inspection_note(&inspection, choose_files(&inspection, line->zip_path, &error), &error)) {
        inspection_check_files(&inspection, line);
    }
    if (inspection.problem_count == 0) {
        inspection_note(&inspection, write_zip(&inspection, line->zip_path, &error), &error);
    }
    int status = inspection.problem_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    inspection_close(&inspection);
    return status;
}
