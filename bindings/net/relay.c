#include "bindings/net/relay.h"

#include "bindings/net/exchange.h"
#include "bindings/net/parcel.h"
#include "bindings/net/replicas.h"
#include "bindings/runtime/handles.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/table_fields.h"
#include "bindings/world/players.h"
#include "core/net/call_messages.h"

typedef enum Audience { TO_SERVER, TO_CLIENTS, TO_PLAYER } Audience;

static const char *const AUDIENCE_NAMES[] = {
    [TO_SERVER] = "server", [TO_CLIENTS] = "clients", NULL};

typedef struct Letter {
    KeelRelay relay;
    Audience audience;
    const KeelPlayer *addressee; // for TO_PLAYER
    KeelReference sender;        // for TO_SERVER, if a player sent it
} Letter;

typedef struct Acceptance {
    Entry entry;
    KeelLink in_accepted;
    bool is_partial;
    char channel[KEEL_TAG_LIMIT + 1];
} Acceptance;

static void release_acceptance(Entry *entry)
{
    keel_list_remove(&((Acceptance *)entry)->in_accepted);
}

static const EntryKind acceptance_kind = {
    .name = "accepted channel",
    .class = &handle_class,
    .size = sizeof(Acceptance),
    .release = release_acceptance,
};

static void check_relayed_channel(lua_State *L, const char *channel)
{
    KeelError error;
    if (keel_relay_check_channel(channel, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
}

void relay_accept(lua_State *L, const char *channel, bool is_partial)
{
    check_relayed_channel(L, channel);
    Acceptance *acceptance = registry_add(L, &acceptance_kind);
    acceptance->is_partial = is_partial;
    memcpy(acceptance->channel, channel, strlen(channel) + 1);
    keel_list_append(&exchange_of(runtime_of(L))->accepted, &acceptance->in_accepted);
}

static bool is_accepted(const Runtime *runtime, const char *channel)
{
    for (const KeelLink *link = exchange_of(runtime)->accepted.first; link; link = link->next) {
        const Acceptance *acceptance = KEEL_CONTAINER(link, Acceptance, in_accepted);
        if (keel_tag_matches(channel, acceptance->channel) &&
            (acceptance->is_partial || strlen(channel) == strlen(acceptance->channel))) {
            return true;
        }
    }
    return false;
}

static int push_payload(lua_State *L, void *context)
{
    const Letter *letter = context;
    push_value(L, letter->relay.payload);
    return 1;
}

static int push_announcement(lua_State *L, void *context)
{
    const Letter *letter = context;
    lua_newtable(L);
    set_text_field(L, "kind", "message");
    if (letter->audience == TO_PLAYER) {
        push_reference(L, letter->addressee->reference);
    } else {
        lua_pushstring(L, AUDIENCE_NAMES[letter->audience]);
    }
    lua_setfield(L, -2, "to");
    push_reference(L, letter->sender);
    lua_setfield(L, -2, "from");
    set_boolean_field(L, "reliable", true);
    set_text_field(L, "channel", letter->relay.channel);
    push_value(L, letter->relay.payload);
    lua_setfield(L, -2, "payload");
    return 1;
}

static void announce(Runtime *runtime, Letter *letter)
{
    (void)callbacks_call(runtime, &exchange_of(runtime)->on_send, push_announcement, letter);
}

static KeelStatus deliver(Runtime *runtime, Letter *letter)
{
    return messages_send_from(runtime, letter->sender, letter->relay.channel, push_payload, letter);
}

static void check_audience(lua_State *L, Letter *letter)
{
    const Runtime *runtime = runtime_of(L);
    KeelReference reference = lua_islightuserdata(L, -1) ? (uintptr_t)lua_touserdata(L, -1) : 0;
    letter->addressee = keel_players_get(runtime_players(runtime), reference);
    const char *name = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
    KeelError unused;
    int audience = letter->addressee ? TO_PLAYER : find_choice(name, AUDIENCE_NAMES, &unused);
    if (audience < 0) {
        raise_argument(L, 3, "option 'to' must be \"server\", \"clients\" or a player");
    }
    if (audience != TO_SERVER && net_mode(runtime) == NET_CLIENT) {
        raise_argument(L, 3, "a client sends only to \"server\", which can pass a message on");
    }
    letter->audience = (Audience)audience;
    letter->sender = audience == TO_SERVER ? exchange_local_player(runtime) : 0;
}

static bool is_for_connection(const Letter *letter, const KeelConnection *connection)
{
    const KeelPlayer *player = net_player_of(connection);
    if (letter->audience == TO_PLAYER) {
        return player == letter->addressee;
    }
    return (letter->audience == TO_CLIENTS) == (player != NULL);
}

// Whoever plays at the server hears what is for clients, so that one script serves every mode.
static bool is_for_here(const Runtime *runtime, const Letter *letter)
{
    switch (letter->audience) {
    case TO_SERVER:
        return net_mode(runtime) != NET_CLIENT;
    case TO_CLIENTS:
        return net_mode(runtime) == NET_STANDALONE || exchange_local_player(runtime) != 0;
    default:
        return letter->addressee->is_present && !net_connection_of(runtime, letter->addressee);
    }
}

static KeelStatus post(Runtime *runtime, const Letter *letter, KeelError *error)
{
    Parcel parcel;
    parcel_open(&parcel, runtime);
    KeelStatus status = keel_relay_write(&parcel.bytes, &parcel.codec, &letter->relay, error);
    status = status == KEEL_OK ? parcel_check_size(&parcel, error) : status;
    KeelConnection *connection = NULL;
    while (status == KEEL_OK && (connection = net_next_connection(runtime, connection))) {
        if (is_for_connection(letter, connection)) {
            parcel_send(&parcel, connection, KEEL_SEND_RELIABLY);
        }
    }
    parcel_close(&parcel);
    return status;
}

void relay_send(lua_State *L, const char *channel, KeelValue payload)
{
    Runtime *runtime = runtime_of(L);
    check_relayed_channel(L, channel);
    Letter letter = {.relay.payload = payload};
    memcpy(letter.relay.channel, channel, strlen(channel) + 1);
    check_audience(L, &letter);

    KeelError error;
    bool is_connected = net_next_connection(runtime, NULL) != NULL;
    if (is_connected && post(runtime, &letter, &error) != KEEL_OK) {
        raise_argument(L, 2, "cannot send it: %s", error.message);
    }
    if (!is_connected && net_mode(runtime) == NET_CLIENT) {
        exchange_warn(runtime, "the message on %s is dropped: this client has not joined yet",
                      channel);
        return;
    }
    announce(runtime, &letter);
    if (is_for_here(runtime, &letter)) {
        check_dispatch(L, deliver(runtime, &letter));
    }
}

static KeelStatus receive_letter(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                                 KeelReader *body, KeelError *error)
{
    (void)kind;
    replicas_catch_up(runtime);
    if (!keel_connection_is_open(connection)) {
        return KEEL_OK;
    }
    const KeelPlayer *sender = net_player_of(connection);
    Letter letter = {
        .audience = sender ? TO_SERVER : TO_CLIENTS,
        .sender = sender ? sender->reference : 0,
    };
    KeelStatus status = keel_relay_read_channel(body, &letter.relay, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (sender && !is_accepted(runtime, letter.relay.channel)) {
        exchange_warn(runtime,
                      "the message on %s by %s is refused; messages.accept opens a channel",
                      letter.relay.channel, sender->name);
        return KEEL_OK;
    }
    KeelCodec codec = replicas_codec(runtime);
    status = keel_relay_read_payload(body, &codec, runtime->memory, &letter.relay, error);
    if (status != KEEL_OK) {
        return status;
    }
    announce(runtime, &letter);
    if (sender) {
        exchange_begin_blame(runtime, "the message on %s by %s", letter.relay.channel,
                             sender->name);
    }
    status = deliver(runtime, &letter);
    exchange_end_blame(runtime);
    keel_value_release(letter.relay.payload);
    return status == KEEL_OK ? KEEL_OK : keel_fail(error, status, "%s", keel_status_text(status));
}

const NetFeature relay_feature = {
    .first_kind = KEEL_MESSAGE_RELAY,
    .last_kind = KEEL_MESSAGE_RELAY,
    .receive = receive_letter,
};
