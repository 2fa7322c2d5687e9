#include "host/platform/trace_file.h"

#include "core/base/log.h"
#include "core/packages/path.h"
#include "core/trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void report_failure(TraceFile *file)
{
    if (!file->has_failed) {
        keel_log(&file->host->platform.output, file->host->memory, KEEL_LOG_WARNING, NULL,
                 "cannot write the trace %s: %s; it is cut short", file->path, strerror(errno));
    }
    file->has_failed = true;
}

static bool write_piece(void *context, const char *bytes, size_t size)
{
    TraceFile *file = context;
    for (size_t done = 0; done < size && !file->has_failed;) {
        ssize_t written = write(file->descriptor, bytes + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            report_failure(file);
        }
    }
    return !file->has_failed;
}

// `--trace main.lua`, with the trace's own name forgotten, must not wipe the script.
static bool names_part_of_a_game(const char *path)
{
    return keel_path_has_extension(path, ".lua") || keel_path_has_extension(path, ".zip") ||
           keel_path_has_extension(path, ".ini");
}

static bool refuse(const TraceFile *file, const char *reason)
{
    output_error(&file->host->output,
                 "cannot write the trace %s: %s; give --trace another file, such as trace.json",
                 file->path, reason);
    return false;
}

bool trace_file_open(TraceFile *file, Host *host, const char *path)
{
    *file = (TraceFile){.host = host, .path = path};
    if (!path) {
        return true;
    }
    if (names_part_of_a_game(path)) {
        return refuse(file, "that is the name of a script, a zip or an INI file");
    }
    // Opening does not wait for a pipe's reader, but writing does.
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file->descriptor < 0) {
        return refuse(file, strerror(errno));
    }
    fcntl(file->descriptor, F_SETFL, 0);
    KeelTraceSink sink = {file, write_piece};
    host->platform.trace = keel_trace_open(host->memory, sink, host_now);
    if (!host->platform.trace) {
        close(file->descriptor);
        return refuse(file, "not enough memory");
    }
    return true;
}

void trace_file_close(TraceFile *file)
{
    KeelPlatform *platform = &file->host->platform;
    if (!platform->trace) {
        return;
    }
    keel_trace_close(platform->trace);
    platform->trace = NULL;
    if (close(file->descriptor) != 0) {
        report_failure(file);
    }
}
