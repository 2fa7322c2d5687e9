#include "bindings/net/mod_stops.h"

#include "bindings/mods/startup.h"
#include "bindings/mods/stopping.h"
#include "core/base/text.h"

enum { NAME_SIZE = 256, REASON_SIZE = 512 };

static bool has_stopped_untold(const Mod *mod)
{
    return mod->state == MOD_STOPPED && !mod->is_stop_told;
}

// The first line of the reason, which leaves out the traceback, as UTF-8 that fits.
static void abridge_reason(const Mod *mod, char reason[REASON_SIZE])
{
    const char *whole = mod->reason ? mod->reason : "";
    keel_text_copy_fitting(reason, REASON_SIZE, whole, strcspn(whole, "\n"));
}

static void count_stops_as_told(Runtime *runtime)
{
    const Catalog *catalog = catalog_of(runtime);
    for (size_t i = 0; i < catalog->mods.count; i++) {
        catalog->mods.items[i]->is_stop_told = catalog->mods.items[i]->state == MOD_STOPPED;
    }
}

// A mod for clients alone is each machine's own affair.
static void tell_client(const Runtime *runtime, KeelConnection *client, bool is_joining)
{
    const Catalog *catalog = catalog_of(runtime);
    for (size_t i = 0; i < catalog->mods.count; i++) {
        const Mod *mod = catalog->mods.items[i];
        bool is_news = is_joining ? mod->state == MOD_STOPPED : has_stopped_untold(mod);
        if (!is_news || (mod->manifest.side && strcmp(mod->manifest.side, "client") == 0)) {
            continue;
        }
        char reason[REASON_SIZE];
        abridge_reason(mod, reason);
        KeelBuffer *body = keel_message_begin(client, KEEL_MESSAGE_MOD_STOPPED);
        keel_write_text(body, mod->manifest.name);
        keel_write_text(body, reason);
        (void)keel_message_send(client, KEEL_SEND_RELIABLY);
    }
}

static void leave_if_shared_mod_stopped(Runtime *runtime, KeelConnection *server)
{
    const Catalog *catalog = catalog_of(runtime);
    for (size_t i = 0; i < catalog->mods.count; i++) {
        const Mod *mod = catalog->mods.items[i];
        if (has_stopped_untold(mod) && !mod->manifest.side) {
            char cause[REASON_SIZE];
            abridge_reason(mod, cause);
            KeelError reason;
            keel_error_set(&reason, "the mod %s was stopped on the client: %s", mod->manifest.name,
                           cause);
            net_drop(runtime, server, reason.message);
            return;
        }
    }
}

static void tell_joiner(Runtime *runtime, KeelConnection *connection)
{
    if (net_player_of(connection)) {
        tell_client(runtime, connection, true);
    }
}

static void tell_of_stops(Runtime *runtime)
{
    for (KeelConnection *other = NULL; (other = net_next_connection(runtime, other));) {
        if (net_player_of(other)) {
            tell_client(runtime, other, false);
        } else {
            leave_if_shared_mod_stopped(runtime, other);
        }
    }
    count_stops_as_told(runtime);
}

static KeelStatus receive_stop(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                               KeelReader *body, KeelError *error)
{
    (void)kind;
    char name[NAME_SIZE];
    char cause[REASON_SIZE];
    keel_read_text(body, name, sizeof name);
    keel_read_text(body, cause, sizeof cause);
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK) {
        return status;
    }
    // Those that stop from here on need this one, and so have stopped on the server too.
    leave_if_shared_mod_stopped(runtime, connection);
    Package *mod = package_find(runtime, name, strlen(name));
    if (mod && mod->role == PACKAGE_MOD) {
        KeelError reason;
        keel_error_set(&reason, "it stopped on the server: %s", cause);
        mod_stop(mod, reason.message);
    }
    count_stops_as_told(runtime);
    return KEEL_OK;
}

const NetFeature mod_stops_feature = {
    .open = count_stops_as_told,
    .join = tell_joiner,
    .first_kind = KEEL_MESSAGE_MOD_STOPPED,
    .last_kind = KEEL_MESSAGE_MOD_STOPPED,
    .receive = receive_stop,
    .only_a_server = "stops mods",
    .send = tell_of_stops,
};
