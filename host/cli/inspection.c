#include "host/cli/inspection.h"

#include "bindings/runtime/scripts.h"
#include "core/base/text.h"
#include "core/packages/path.h"
#include "host/cli/game.h"

// Lua cuts a long name short in its messages, so the file's location is put in afterwards.
#define STAND_IN "?"

bool inspection_note(Inspection *inspection, KeelStatus status, const KeelError *error)
{
    if (status != KEEL_OK) {
        output_error(&inspection->host->output, "%s", error->message);
        inspection->problem_count++;
    }
    return status == KEEL_OK;
}

bool inspection_open(Inspection *inspection, Host *host, const char *path)
{
    *inspection = (Inspection){.host = host, .path = path};
    KeelError error;
    KeelStatus status =
        keel_files_open(&host->platform, host->memory, path, &inspection->files, &error);
    if (status == KEEL_DAMAGED &&
        (keel_text_ends_with(path, ".lua") || keel_text_ends_with(path, ".ini"))) {
        keel_error_set(&error, "%s is a single file; name a package's folder or zip", path);
    }
    if (!inspection_note(inspection, status, &error)) {
        return false;
    }
    status = keel_manifest_read(&host->platform, host->memory, inspection->files,
                                &inspection->manifest, &error);
    inspection_note(inspection, status, &error);
    if (status == KEEL_NOT_FOUND) {
        return false;
    }
    status = keel_files_list(inspection->files, "**", host->memory, &inspection->list, &error);
    return inspection_note(inspection, status, &error);
}

void inspection_close(Inspection *inspection)
{
    keel_array_free(&inspection->list);
    keel_manifest_free(&inspection->manifest);
    keel_files_release(inspection->files);
}

static void compile(lua_State *L, void *context)
{
    const KeelBuffer *text = context;
    script_push_text(L, keel_buffer_text(text), text->size, STAND_IN);
}

static KeelStatus check_syntax(Vm *vm, const KeelFile *file, KeelBuffer *text, KeelError *error)
{
    if (vm_try(vm, compile, text, error)) {
        return KEEL_OK;
    }
    const char *location = keel_file_location(file);
    if (keel_text_starts_with(error->message, STAND_IN)) {
        return keel_fail(error, KEEL_INVALID, "%s%s", location, error->message + strlen(STAND_IN));
    }
    return keel_fail(error, KEEL_INVALID, "%s: %s", location, error->message);
}

static KeelStatus check_file(Inspection *inspection, Vm *vm, const KeelFile *file, KeelError *error)
{
    bool is_script = keel_path_has_extension(keel_file_path(file), ".lua");
    KeelBuffer bytes = {.memory = inspection->host->memory};
    size_t limit = is_script ? KEEL_SCRIPT_LIMIT : KEEL_FILE_LIMIT;
    KeelStatus status = keel_files_read(inspection->files, file, limit, &bytes, error);
    if (status == KEEL_OK && is_script) {
        status = check_syntax(vm, file, &bytes, error);
    }
    keel_buffer_free(&bytes);
    return status;
}

void inspection_check_files(Inspection *inspection, const CommandLine *line)
{
    KeelError error;
    const KeelFile *init = NULL;
    inspection_note(inspection, keel_files_find(inspection->files, "init.lua", &init, &error),
                    &error);

    RuntimeOptions options = game_options(inspection->host, line);
    Runtime *runtime = game_create(inspection->host, &options);
    if (!runtime || package_open(runtime->builtin) != KEEL_OK) {
        inspection_note(inspection, keel_fail_memory(&error), &error);
        runtime_destroy(runtime);
        return;
    }
    for (size_t i = 0; i < inspection->list.count; i++) {
        const KeelFile *file = inspection->list.items[i];
        KeelStatus status = check_file(inspection, &runtime->builtin->vm, file, &error);
        inspection_note(inspection, status, &error);
    }
    runtime_destroy(runtime);
}
