#include "tests/faults/session.h"

#include "bindings/input/events.h"
#include "bindings/mods/startup.h"
#include "bindings/modules/modules.h"
#include "bindings/net/network.h"
#include "bindings/screens/canvas.h"
#include "core/base/hash.h"
#include "core/net/memory_transport.h"
#include "host/platform/builtin.h"
#include "host/platform/disk.h"
#include "host/platform/image_decoder.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { FRAME_COUNT = 40, KEY_FRAME = 20, SERVER = 0, CLIENT = 1, CONSOLE_CLIENT = 1 };

static const char *const STATEMENTS[] = {"{ keel.world.count(), keel.storage }", ":actors"};

typedef struct Session {
    const char *packages;
    Transcript transcript;
    KeelPlatform platforms[SESSION_RUNTIMES];
    Runtime *runtimes[SESSION_RUNTIMES];
    bool has_console_client;
    bool awaits_answer;
    size_t statements_sent;
} Session;

static void look_for_blame(Session *session, const char *text, size_t size)
{
    static const char blame[] = "not enough memory";
    session->transcript.blames_memory |= text && memmem(text, size, blame, strlen(blame));
}

static void complain(Session *session, const char *text, size_t size)
{
    Transcript *transcript = &session->transcript;
    look_for_blame(session, text, size);
    if (!transcript->complaint[0]) {
        snprintf(transcript->complaint, sizeof transcript->complaint, "%.*s", (int)size, text);
    }
}

static bool succeeds(Session *session, KeelStatus status)
{
    if (status != KEEL_OK) {
        complain(session, keel_status_text(status), strlen(keel_status_text(status)));
    }
    return status == KEEL_OK;
}

static void hear_print(void *context, const char *text, size_t size)
{
    Session *session = context;
    session->transcript.printed += keel_hash_bytes(text, size);
    session->transcript.finished_count += strncmp(text, "finished\n", size) == 0;
}

static void hear_log(void *context, KeelLogLevel level, const char *package, const char *text,
                     size_t size)
{
    (void)package;
    look_for_blame(context, text, size);
    if (level >= KEEL_LOG_WARNING) {
        complain(context, text, size);
    }
}

static void ignore_progress(void *context, const char *text, double fraction)
{
    (void)context;
    (void)text;
    (void)fraction;
}

// Workers that do each job at once.

static void run_jobs(void *context, KeelJobGroup *group, KeelList *jobs)
{
    (void)context;
    while (jobs->first) {
        KeelJob *job = KEEL_CONTAINER(jobs->first, KeelJob, link);
        job->group = group;
        job->run(job);
        keel_list_append(&group->finished, &job->link);
    }
}

static bool keep_job(void *context, KeelJob *job)
{
    (void)context;
    (void)job;
    return false;
}

static void collect_jobs(void *context, KeelJobGroup *group, KeelList *finished)
{
    (void)context;
    while (group->finished.first) {
        keel_list_append(finished, group->finished.first);
    }
}

static void wait_for_jobs(void *context, KeelJobGroup *group)
{
    (void)context;
    (void)group;
}

// A console with one client, who types the statements.

static bool next_console_event(void *context, KeelConsoleEvent *event)
{
    Session *session = context;
    *event = (KeelConsoleEvent){
        KEEL_CONSOLE_JOINED, CONSOLE_CLIENT, {.kind = KEEL_CONSOLE_HELLO, .name = "", .text = ""}};
    if (!session->has_console_client) {
        session->has_console_client = true;
        return true;
    }
    if (session->awaits_answer ||
        session->statements_sent == sizeof STATEMENTS / sizeof *STATEMENTS) {
        return false;
    }
    session->awaits_answer = true;
    event->kind = KEEL_CONSOLE_FRAME;
    event->frame.kind = KEEL_CONSOLE_EVALUATE;
    event->frame.text = STATEMENTS[session->statements_sent++];
    event->frame.size = strlen(event->frame.text);
    return true;
}

static void hear_console(void *context, KeelConsoleClient client, const KeelConsoleFrame *frame)
{
    (void)client;
    Session *session = context;
    look_for_blame(session, frame->text, frame->size);
    if (frame->kind == KEEL_CONSOLE_ERROR) {
        complain(session, frame->text, frame->size);
    }
    if (frame->kind == KEEL_CONSOLE_ERROR || frame->kind == KEEL_CONSOLE_RESULT) {
        session->awaits_answer = false;
    }
}

static void drop_console_client(void *context, KeelConsoleClient client, KeelConsoleReason reason,
                                const char *text)
{
    (void)client;
    (void)reason;
    ((Session *)context)->awaits_answer = true;
    complain(context, text, strlen(text));
}

static void ignore_task(void *context, KeelConsoleClient client, uint64_t task)
{
    (void)context;
    (void)client;
    (void)task;
}

static void ignore_interrupt(void *context, KeelConsoleInterrupt *interrupt, void *its_context)
{
    (void)context;
    (void)interrupt;
    (void)its_context;
}

// A screen that can only measure text.

static KeelStatus measure_font(void *context, const KeelFont *font, KeelFontMetrics *metrics,
                               KeelError *error)
{
    (void)context;
    (void)font;
    (void)error;
    *metrics = (KeelFontMetrics){.ascent = 1, .line_height = 1};
    return KEEL_OK;
}

static double measure_character(void *context, const KeelFont *font, uint32_t previous,
                                uint32_t character, double *kerning)
{
    (void)context;
    (void)font;
    (void)previous;
    (void)character;
    *kerning = 0;
    return 1;
}

static double stand_still(void *context)
{
    (void)context;
    return 1;
}

static bool fill_alike(void *context, void *bytes, size_t size)
{
    (void)context;
    memset(bytes, 1, size);
    return true;
}

static KeelPlatform make_platform(Session *session, KeelAllocator allocator)
{
    return (KeelPlatform){
        .allocator = allocator,
        .output = {session, hear_print, hear_log, ignore_progress},
        .files = host_file_system(),
        .workers = {NULL, run_jobs, keep_job, collect_jobs, wait_for_jobs},
        .screen = {.font_metrics = measure_font, .advance = measure_character},
        .decode_image = decode_image,
        .now = stand_still,
        .fill_random = fill_alike,
    };
}

static KeelStatus go_online(Runtime *runtime, int side)
{
    KeelError error;
    if (side == SERVER) {
        return net_listen(runtime, &(NetListenOptions){.address = "7", .password = "pw"}, &error);
    }
    NetConnectOptions options = {.address = "127.0.0.1:7", .password = "pw", .name = "Ann"};
    return net_connect(runtime, &options, &error);
}

static bool load_packages(const Session *session, Runtime *runtime)
{
    char game[PATH_MAX];
    char mod[PATH_MAX];
    snprintf(game, sizeof game, "%s/game", session->packages);
    snprintf(mod, sizeof mod, "%s/mod", session->packages);
    if (!runtime_load_game(runtime, game)) {
        return false;
    }
    mods_load_all(runtime, (TextList){(const char *const[]){mod}, 1});
    return true;
}

static bool start_runtime(Session *session, KeelMemoryNetwork *network, int side)
{
    KeelMemoryMachine *machine = keel_memory_network_add_machine(network);
    if (!machine) {
        return succeeds(session, KEEL_NO_MEMORY);
    }
    session->platforms[side].transport = keel_memory_machine_transport(machine);
    RuntimeOptions options = {
        .platform = &session->platforms[side],
        .modules = standard_modules,
        .builtin_files = builtin_files,
        .builtin_file_count = builtin_file_count,
        .has_seed = true,
        .is_watched = true,
        .user_folder = side == SERVER ? "server" : "client",
    };
    Runtime **runtime = &session->runtimes[side];
    if (!succeeds(session, runtime_create(&options, runtime)) ||
        !succeeds(session, go_online(*runtime, side)) || !load_packages(session, *runtime)) {
        return false;
    }
    runtime_start(*runtime);
    return true;
}

static void play_frames(Session *session, KeelMemoryNetwork *network)
{
    Runtime *server = session->runtimes[SERVER];
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        if (frame == KEY_FRAME) {
            KeelEvent press = {.type = KEEL_EVENT_KEY, .is_down = true, .name = "space"};
            succeeds(session, keel_input_push(&input_of(server)->core, press));
        }
        runtime_step(server);
        runtime_step(session->runtimes[CLIENT]);
        if (frame % KEY_FRAME == 0) {
            canvas_draw(server);
        }
        keel_memory_network_advance(network, 1.0 / 60);
    }
}

Transcript session_play(KeelAllocator allocator, const char *packages)
{
    Session session = {.packages = packages};
    session.platforms[CLIENT] = make_platform(&session, allocator);
    session.platforms[SERVER] = make_platform(&session, allocator);
    session.platforms[SERVER].console = (KeelConsolePort){
        &session,    next_console_event, hear_console, drop_console_client,
        ignore_task, ignore_interrupt,
    };
    KeelMemory *memory = keel_memory_open(allocator);
    KeelMemoryNetwork *network = memory ? keel_memory_network_create(memory, 1) : NULL;
    if (succeeds(&session, network ? KEEL_OK : KEEL_NO_MEMORY) &&
        start_runtime(&session, network, SERVER) && start_runtime(&session, network, CLIENT)) {
        play_frames(&session, network);
    }
    for (int side = CLIENT; side >= SERVER; side--) {
        if (session.runtimes[side]) {
            runtime_end(session.runtimes[side]);
        }
        runtime_destroy(session.runtimes[side]);
    }
    keel_memory_network_destroy(network);
    keel_memory_close(memory);
    return session.transcript;
}
