// The handshake, on both sides.
#include "bindings/mods/startup.h"
#include "bindings/net/network_private.h"
#include "bindings/runtime/package.h"
#include "bindings/world/players.h"

static KeelRelease release_of(const KeelManifest *manifest)
{
    return (KeelRelease){
        .name = manifest->name,
        .version = manifest->version ? manifest->version : "",
        .is_optional = manifest->side != NULL,
    };
}

// Free `terms->mods` afterwards. A mod that has stopped on the server may still run on a joiner,
// who is then told to stop it.
static KeelStatus gather_terms(const Runtime *runtime, KeelTerms *terms, KeelError *error)
{
    if (!runtime->game) {
        return keel_fail(error, KEEL_REFUSED, "no game has been loaded");
    }
    const Catalog *catalog = catalog_of(runtime);
    KeelRelease *mods = keel_allocate(runtime->memory, (catalog->mods.count + 1) * sizeof *mods);
    if (!mods) {
        return keel_fail_memory(error);
    }
    *terms = (KeelTerms){
        .game = release_of(&runtime->game->manifest),
        .mods = mods,
        .password = runtime->network->run.password,
    };
    for (size_t i = 0; i < catalog->mods.count; i++) {
        const Mod *mod = catalog->mods.items[i];
        bool is_stopped_on_server = mod->state == MOD_STOPPED && net_mode(runtime) == NET_SERVER;
        if (mod->state == MOD_LOADED || is_stopped_on_server) {
            mods[terms->mod_count] = release_of(&mod->manifest);
            mods[terms->mod_count++].is_optional |= mod->state == MOD_STOPPED;
        }
    }
    return KEEL_OK;
}

void joining_say_hello(Runtime *runtime, KeelConnection *connection)
{
    Network *network = runtime->network;
    KeelError error;
    KeelTerms terms = {0};
    if (!network->has_key) {
        network->has_key = player_key_load(runtime, network->identity.key, &error) == KEEL_OK;
    }
    if (!network->has_key || gather_terms(runtime, &terms, &error) != KEEL_OK) {
        net_disconnect(runtime, error.message);
        return;
    }
    keel_hello_write(keel_message_begin(connection, KEEL_MESSAGE_HELLO), &terms,
                     &network->identity);
    keel_message_send(connection, KEEL_SEND_RELIABLY);
    keel_free((void *)terms.mods);
}

static KeelStatus judge_hello(const Runtime *runtime, KeelSessionEvent *event,
                              KeelIdentity *identity, KeelError *error)
{
    if (event->message != KEEL_MESSAGE_HELLO) {
        return keel_fail(error, KEEL_DAMAGED, "the client does not speak Keel's protocol");
    }
    KeelTerms terms = {0};
    KeelStatus status = gather_terms(runtime, &terms, error);
    if (status == KEEL_OK) {
        status = keel_hello_judge(&event->body, &terms, identity, error);
    }
    keel_free((void *)terms.mods);
    return status;
}

static KeelStatus check_room(const Runtime *runtime, KeelError *error)
{
    size_t count = 0;
    for (const KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        count++;
    }
    if (count >= runtime->network->run.max_players) {
        return keel_fail(error, KEEL_REFUSED, "the server is full: it takes %zu player%s", count,
                         count == 1 ? "" : "s");
    }
    return KEEL_OK;
}

static bool is_taken(const KeelPlayers *players, const char *id)
{
    const KeelPlayer *player = keel_players_find(players, id);
    return player && player->is_present;
}

static KeelStatus choose_player(Runtime *runtime, const KeelIdentity *identity, KeelPlayer **player,
                                KeelError *error)
{
    KeelPlayers *players = runtime_players(runtime);
    char digest[KEEL_PLAYER_ID_SIZE];
    uint32_t seat = 0;
    do {
        keel_identity_id(identity, seat++, digest);
    } while (is_taken(players, digest));
    const char *id = runtime->network->run.trusts_names ? identity->name : digest;
    if (is_taken(players, id)) {
        return keel_fail(error, KEEL_REFUSED, "the player '%s' is here already", id);
    }
    if (players->known.count >= NET_KNOWN_PLAYER_LIMIT && !keel_players_find(players, id)) {
        return keel_fail(error, KEEL_REFUSED,
                         "the server takes no new players: it knows %d, which is its limit",
                         NET_KNOWN_PLAYER_LIMIT);
    }
    KeelStatus status = keel_players_know(players, id, player, error);
    return status == KEEL_OK ? keel_player_set_name(*player, identity->name, error) : status;
}

static void welcome(Runtime *runtime, KeelConnection *connection, KeelPlayer *player)
{
    keel_connection_admit(connection);
    keel_write_text(keel_message_begin(connection, KEEL_MESSAGE_WELCOME), player->id);
    keel_message_send(connection, KEEL_SEND_RELIABLY);
    net_log(runtime, KEEL_LOG_INFO, "%s has joined", player->name);

    // Scripts hear of it last, so that what they send comes after what a joiner needs first.
    Players *players = players_of(runtime);
    net_member_of(connection)->player = player;
    keel_player_set_present(&players->core, player, true);
    features_join(runtime, connection);
    players_tell(runtime, &players->on_join, player);
}

KeelStatus joining_take_hello(Runtime *runtime, KeelSessionEvent *event, KeelError *error)
{
    if (!keel_connection_is_open(event->connection)) {
        return KEEL_OK;
    }
    KeelIdentity identity = {0};
    KeelPlayer *player = NULL;
    KeelStatus status = judge_hello(runtime, event, &identity, error);
    if (status == KEEL_OK) {
        status = check_room(runtime, error);
    }
    if (status == KEEL_OK) {
        status = choose_player(runtime, &identity, &player, error);
    }
    if (status == KEEL_OK) {
        welcome(runtime, event->connection, player);
    } else {
        net_log(runtime, KEEL_LOG_INFO, "a client was refused: %s", error->message);
    }
    return status;
}

KeelStatus joining_take_welcome(Runtime *runtime, KeelSessionEvent *event, KeelError *error)
{
    char id[KEEL_PLAYER_TEXT_LIMIT + 1];
    keel_read_text(&event->body, id, sizeof id);
    if (event->message != KEEL_MESSAGE_WELCOME ||
        keel_reader_finish(&event->body, NULL) != KEEL_OK) {
        return keel_fail(error, KEEL_DAMAGED, "the server does not speak Keel's protocol");
    }
    KeelPlayers *players = runtime_players(runtime);
    KeelStatus status = keel_players_know(players, id, &players->me, error);
    if (status == KEEL_OK) {
        keel_connection_admit(event->connection);
        features_open(runtime);
        features_join(runtime, event->connection);
    }
    return status;
}
