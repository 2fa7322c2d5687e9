// Who hears of a print, a log entry or an error while a console is offered.
#include "bindings/console/console.h"
#include "bindings/console/visit.h"

#include <ctype.h>
#include <string.h>

static void tap_print(void *context, const char *text, size_t size)
{
    const Console *console = context;
    KeelConsoleClient client = visit_running_client(console->runtime);
    if (client != 0) {
        console_send(console, client, KEEL_CONSOLE_PRINTED, text, size);
    } else {
        console->host->output.print(console->host->output.context, text, size);
    }
}

static void forward_log(const Console *console, KeelLogLevel level, const char *package,
                        const char *text, size_t size)
{
    static const char *const levels[] = {
        [KEEL_LOG_DEBUG] = "debug",
        [KEEL_LOG_INFO] = "info",
        [KEEL_LOG_WARNING] = "warning",
        [KEEL_LOG_ERROR] = "error",
    };
    KeelBuffer line = {.memory = console->runtime->memory};
    keel_buffer_format(&line, "%s: ", levels[level]);
    if (package) {
        keel_buffer_format(&line, "[%s] ", package);
    }
    keel_buffer_append(&line, text, size);
    keel_buffer_append_byte(&line, '\n');
    for (size_t i = 0; !line.failed && i < console->log_readers.count; i++) {
        console_send(console, console->log_readers.items[i], KEEL_CONSOLE_OUTPUT, line.bytes,
                     line.size);
    }
    keel_buffer_free(&line);
}

static void tap_log(void *context, KeelLogLevel level, const char *package, const char *text,
                    size_t size)
{
    const Console *console = context;
    console->host->output.log(console->host->output.context, level, package, text, size);
    if (console->log_readers.count > 0) {
        forward_log(console, level, package, text, size);
    }
    if (console->caught_errors && level == KEEL_LOG_ERROR) {
        keel_buffer_append(console->caught_errors, text, size);
        keel_buffer_append_byte(console->caught_errors, '\n');
    }
}

static void tap_progress(void *context, const char *text, double fraction)
{
    const KeelOutput *output = &((const Console *)context)->host->output;
    output->show_progress(output->context, text, fraction);
}

static bool passes_through_prompt(const char *report)
{
    static const char frame[] = "\n\t" PROMPT_SOURCE ":";
    const char *found = strstr(report, frame);
    return found && isdigit((unsigned char)found[strlen(frame)]);
}

// The game has not failed if the prompt set the error off, or defined the function that raised it.
// A repeat, which has no text, was judged the first time.
static void tap_error(Vm *vm, const char *text)
{
    const Package *package = package_of_vm(vm);
    Runtime *runtime = package->runtime;
    bool had_failed = runtime->game_failed;
    console_of(runtime)->on_error(vm, text);
    if (!text || package == runtime->builtin || visit_running_client(runtime) != 0 ||
        passes_through_prompt(text)) {
        runtime->game_failed = had_failed;
    }
    if (text) {
        visit_note_error(runtime, text);
    }
}

void console_tap_output(Console *console)
{
    Runtime *runtime = console->runtime;
    console->host = runtime->platform;
    console->tapped = *runtime->platform;
    console->tapped.output = (KeelOutput){
        .context = console,
        .print = tap_print,
        .log = tap_log,
        .show_progress = tap_progress,
    };
    runtime->platform = &console->tapped;
    runtime->vms.platform = &console->tapped;
    console->on_error = runtime->vms.on_error;
    runtime->vms.on_error = tap_error;
}
