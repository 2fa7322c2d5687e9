#include "host/platform/output.h"

#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *label;
    const char *color;
} levels[] = {
    [KEEL_LOG_DEBUG] = {"debug", "2"},
    [KEEL_LOG_INFO] = {"info", "36"},
    [KEEL_LOG_WARNING] = {"warning", "1;33"},
    [KEEL_LOG_ERROR] = {"error", "1;31"},
};

static void append_indented(KeelBuffer *out, const char *text, size_t size)
{
    while (size > 0 && text[size - 1] == '\n') {
        size--;
    }
    for (const char *end = memchr(text, '\n', size); end; end = memchr(text, '\n', size)) {
        size_t line_size = (size_t)(end - text);
        keel_text_escape(out, text, line_size);
        keel_buffer_append_text(out, "\n  ");
        text += line_size + 1;
        size -= line_size + 1;
    }
    keel_text_escape(out, text, size);
}

static void write_entry(Output *output, KeelLogLevel level, const char *package, const char *text,
                        size_t size)
{
    KeelBuffer entry = {.memory = output->memory};
    if (output->has_color) {
        keel_buffer_format(&entry, "\033[%sm%s:\033[0m ", levels[level].color, levels[level].label);
    } else {
        keel_buffer_format(&entry, "%s: ", levels[level].label);
    }
    if (package) {
        keel_buffer_append_byte(&entry, '[');
        append_indented(&entry, package, strlen(package));
        keel_buffer_append_text(&entry, "] ");
    }
    append_indented(&entry, text, size);
    keel_buffer_append_byte(&entry, '\n');

    progress_line_erase(&output->progress);
    fputs(entry.failed ? "error: not enough memory to show a message\n" : entry.bytes, stderr);
    keel_buffer_free(&entry);
}

// A reader that has left, as `head` does, is no news. A full disk is, but only once.
static void note_lost_output(Output *output, int reason)
{
    clearerr(stdout);
    if (output->print_error != 0) {
        return;
    }
    output->print_error = reason;
    if (reason != EPIPE) {
        KeelError error;
        keel_error_set(&error, "cannot write to standard output: %s", strerror(reason));
        write_entry(output, KEEL_LOG_WARNING, NULL, error.message, strlen(error.message));
    }
}

static void flush_prints(Output *output)
{
    if (__fpending(stdout) == 0) {
        return;
    }
    progress_line_erase(&output->progress);
    if (fflush(stdout) != 0) {
        note_lost_output(output, errno);
    }
}

static void print_to_terminal(Output *output, const char *text, size_t size)
{
    KeelBuffer escaped = {.memory = output->memory};
    keel_text_escape(&escaped, text, size);
    progress_line_erase(&output->progress);
    fputs(keel_buffer_text(&escaped), stdout);
    keel_buffer_free(&escaped);
    flush_prints(output);
}

// Through stdio, which keeps it in order with a game's io.write.
static void print_text(void *context, const char *text, size_t size)
{
    Output *output = context;
    if (output->prints_to_terminal) {
        print_to_terminal(output, text, size);
    } else if (fwrite(text, 1, size, stdout) != size) {
        note_lost_output(output, errno);
    }
}

static void log_entry(void *context, KeelLogLevel level, const char *package, const char *text,
                      size_t size)
{
    flush_prints(context);
    write_entry(context, level, package, text, size);
}

static void show_progress(void *context, const char *text, double fraction)
{
    Output *output = context;
    bool was_active = output->progress.is_active;
    progress_line_set(&output->progress, text, fraction);
    if (output->prints_to_terminal && output->progress.is_active != was_active) {
        // Held back until the frame ends, what io.write writes cannot land on the line.
        flush_prints(output);
        setvbuf(stdout, NULL, was_active ? _IOLBF : _IOFBF, BUFSIZ);
    }
}

static bool is_capable_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

KeelOutput output_open(Output *output, KeelMemory *memory)
{
    const char *no_color = getenv("NO_COLOR");
    bool logs_to_terminal = is_capable_terminal(STDERR_FILENO);
    *output = (Output){
        .memory = memory,
        .prints_to_terminal = isatty(STDOUT_FILENO),
        .has_color = logs_to_terminal && !(no_color && *no_color),
        .real_stdout = -1,
        .progress = progress_line_make(memory, logs_to_terminal),
    };
    return (KeelOutput){
        .context = output,
        .print = print_text,
        .log = log_entry,
        .show_progress = show_progress,
    };
}

void output_close(Output *output)
{
    output_divert(output, false);
    progress_line_free(&output->progress);
}

void output_flush(Output *output)
{
    flush_prints(output);
    progress_line_draw(&output->progress);
}

void output_divert(Output *output, bool is_diverted)
{
    flush_prints(output);
    if (is_diverted && output->real_stdout < 0) {
        output->real_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        if (output->real_stdout >= 0) {
            dup2(STDERR_FILENO, STDOUT_FILENO);
        }
    } else if (!is_diverted && output->real_stdout >= 0) {
        dup2(output->real_stdout, STDOUT_FILENO);
        close(output->real_stdout);
        output->real_stdout = -1;
    }
    output->prints_to_terminal = isatty(STDOUT_FILENO);
}

void output_error(Output *output, const char *format, ...)
{
    KeelBuffer text = {.memory = output->memory};
    va_list arguments;
    va_start(arguments, format);
    keel_buffer_format_list(&text, format, arguments);
    va_end(arguments);
    log_entry(output, KEEL_LOG_ERROR, NULL, keel_buffer_text(&text), text.size);
    keel_buffer_free(&text);
}
