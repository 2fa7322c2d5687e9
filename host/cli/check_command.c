#include "bindings/mods/startup.h"
#include "core/packages/path.h"
#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/cli/inspection.h"

#include <stdio.h>
#include <stdlib.h>

// A run would only log a mod's uncaught error. Here it counts.
static void note_error(void *context, const char *package, const char *text)
{
    Inspection *inspection = context;
    const KeelOutput *output = &inspection->host->platform.output;
    output->log(output->context, KEEL_LOG_ERROR, package, text, strlen(text));
    inspection->problem_count++;
}

static bool load_as_mod(Runtime *runtime, const Inspection *inspection, const CommandLine *line)
{
    if (!runtime_load_game(runtime, line->game_path)) {
        return false;
    }
    Words paths = {0};
    bool is_listed = true;
    for (size_t i = 0; is_listed && i < line->mods.count; i++) {
        is_listed = keel_array_push(line->memory, &paths, line->mods.items[i]);
    }
    is_listed = is_listed && keel_array_push(line->memory, &paths, inspection->path);
    bool has_loaded = is_listed && mods_load_all(runtime, words_from(&paths, 0));
    keel_array_free(&paths);
    return has_loaded;
}

// Without a user folder, the verdict does not hang on what is installed, and nothing is stored.
static void check_by_loading(Inspection *inspection, const CommandLine *line)
{
    Host *host = inspection->host;
    RuntimeOptions options = game_options(host, line);
    options.data_folder = NULL;
    options.on_error = note_error;
    options.host = inspection;
    Runtime *runtime = game_create(host, &options);
    output_divert(&host->output, true);
    // Loading a lone script compiles it, and runs nothing.
    bool has_loaded = runtime && (line->game_path ? load_as_mod(runtime, inspection, line)
                                                  : runtime_load_game(runtime, inspection->path));
    if (!has_loaded && inspection->problem_count == 0) {
        inspection->problem_count++;
    }
    runtime_destroy(runtime);
    output_divert(&host->output, false);
}

static void check_package(Inspection *inspection, const CommandLine *line)
{
    if (inspection_open(inspection, inspection->host, inspection->path)) {
        inspection_check_files(inspection, line);
    }
    if (inspection->problem_count == 0 && line->game_path) {
        check_by_loading(inspection, line);
    }
}

static void print_verdict(const Inspection *inspection)
{
    size_t count = inspection->problem_count;
    if (count > 0) {
        printf("%zu problem%s\n", count, count == 1 ? "" : "s");
    } else if (inspection->files) {
        printf("%s %s: no problems\n", inspection->manifest.name, inspection->manifest.version);
    } else {
        printf("no problems\n");
    }
}

int check_command(Host *host, const CommandLine *line)
{
    if (line->operands.count != 1) {
        return refuse_command_line(host, line, "name one .lua file, package folder or zip");
    }
    if (line->mods.count > 0 && !line->game_path) {
        return refuse_command_line(host, line, "--mod needs --game");
    }
    Inspection inspection = {.host = host, .path = line->operands.items[0]};
    if (!line->game_path && keel_path_has_extension(inspection.path, ".lua")) {
        check_by_loading(&inspection, line);
    } else {
        check_package(&inspection, line);
    }
    print_verdict(&inspection);
    bool is_sound = inspection.problem_count == 0;
    inspection_close(&inspection);
    return is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
