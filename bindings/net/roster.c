#include "bindings/net/roster.h"

#include "bindings/net/network_private.h"
#include "bindings/world/actors.h"
#include "bindings/world/lifecycle.h"
#include "bindings/world/players.h"

// A present player, as clients were last told of them.
typedef struct Seat {
    KeelPlayer *player;
    KeelNetId pawn;
    bool is_announced; // on a client: scripts have heard of them
} Seat;

typedef struct Roster {
    KEEL_ARRAY(Seat) seats; // in the order of joining

    // On a client, "local" is the player at the server. These are what its own had.
    KeelActorId own_state;
    KeelActorId own_pawn;
} Roster;

static Roster *roster_of(const Runtime *runtime)
{
    return net_state(runtime, &roster_feature);
}

static Seat *find_seat(const Roster *roster, const KeelPlayer *player)
{
    for (size_t i = 0; i < roster->seats.count; i++) {
        if (roster->seats.items[i].player == player) {
            return &roster->seats.items[i];
        }
    }
    return NULL;
}

// ---- On a server.

static void send_seat(KeelConnection *connection, KeelMessageKind kind, const Seat *seat)
{
    KeelBuffer *out = keel_message_begin(connection, kind);
    keel_write_text(out, seat->player->id);
    if (kind == KEEL_MESSAGE_PLAYER) {
        keel_write_text(out, seat->player->name);
    }
    if (kind != KEEL_MESSAGE_PLAYER_LEFT) {
        keel_write_unsigned(out, seat->pawn);
    }
    keel_message_send(connection, KEEL_SEND_RELIABLY);
}

// `joiner`, which may be NULL, is left out.
static void tell_all(const Runtime *runtime, const KeelConnection *joiner, KeelMessageKind kind,
                     const Seat *seat)
{
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        if (connection != joiner) {
            send_seat(connection, kind, seat);
        }
    }
}

static KeelNetId pawn_id_of(const Runtime *runtime, const KeelPlayer *player)
{
    const KeelActor *pawn = keel_world_actor(&runtime->world->core, player->pawn);
    const KeelNetActor *net = pawn ? keel_actor_net(pawn) : NULL;
    return net ? net->id : 0;
}

static void unseat(Runtime *runtime, Seat *seat)
{
    Roster *roster = roster_of(runtime);
    size_t index = (size_t)(seat - roster->seats.items);
    tell_all(runtime, NULL, KEEL_MESSAGE_PLAYER_LEFT, seat);
    keel_array_remove(&roster->seats, index);
}

// Seats and present players are both in the order of joining, so a seat that is out of step is of
// one who has left, if only to come again.
static void tell_changes(Runtime *runtime, const KeelConnection *joiner)
{
    Roster *roster = roster_of(runtime);
    const KeelLink *link = runtime_players(runtime)->present.first;
    for (size_t i = 0; i < roster->seats.count;) {
        Seat *seat = &roster->seats.items[i];
        if (link != &seat->player->in_present) {
            tell_all(runtime, joiner, KEEL_MESSAGE_PLAYER_LEFT, seat);
            keel_array_remove(&roster->seats, i);
            continue;
        }
        KeelNetId pawn = pawn_id_of(runtime, seat->player);
        if (pawn != seat->pawn) {
            seat->pawn = pawn;
            tell_all(runtime, joiner, KEEL_MESSAGE_PLAYER_PAWN, seat);
        }
        link = link->next;
        i++;
    }
    for (; link; link = link->next) {
        KeelPlayer *player = KEEL_CONTAINER(link, KeelPlayer, in_present);
        Seat seat = {.player = player, .pawn = pawn_id_of(runtime, player)};
        if (!keel_array_push(runtime->memory, &roster->seats, seat)) {
            return; // the next frame tries again
        }
        tell_all(runtime, joiner, KEEL_MESSAGE_PLAYER, &seat);
    }
}

static void join(Runtime *runtime, KeelConnection *connection)
{
    if (net_mode(runtime) != NET_SERVER) {
        return;
    }
    tell_changes(runtime, connection);
    const Roster *roster = roster_of(runtime);
    for (size_t i = 0; i < roster->seats.count; i++) {
        send_seat(connection, KEEL_MESSAGE_PLAYER, &roster->seats.items[i]);
    }
}

// At once, or one who is back within the frame would seem never to have left.
static void leave(Runtime *runtime, KeelConnection *connection)
{
    Seat *seat = find_seat(roster_of(runtime), net_player_of(connection));
    if (seat) {
        unseat(runtime, seat);
    }
}

static void send(Runtime *runtime)
{
    if (net_mode(runtime) == NET_SERVER) {
        tell_changes(runtime, NULL);
    }
}

// ---- On a client.

static void find_pawn(const Runtime *runtime, const Seat *seat)
{
    const KeelNetActor *net = keel_net_replica_find(&runtime->world->core, seat->pawn);
    seat->player->pawn = net ? net->actor->id : 0;
}

void roster_find_pawns(Runtime *runtime)
{
    const Roster *roster = net_mode(runtime) == NET_CLIENT ? roster_of(runtime) : NULL;
    for (size_t i = 0; roster && i < roster->seats.count; i++) {
        if (roster->seats.items[i].pawn != 0) {
            find_pawn(runtime, &roster->seats.items[i]);
        }
    }
}

void roster_announce(Runtime *runtime)
{
    Roster *roster = roster_of(runtime);
    for (size_t i = 0; i < roster->seats.count; i++) {
        Seat *seat = &roster->seats.items[i];
        if (!seat->is_announced) {
            seat->is_announced = true;
            players_tell(runtime, &players_of(runtime)->on_join, seat->player);
        }
    }
}

static KeelStatus take_player(Runtime *runtime, const char *id, KeelReader *body, KeelError *error)
{
    Roster *roster = roster_of(runtime);
    KeelPlayers *players = runtime_players(runtime);
    char name[KEEL_PLAYER_TEXT_LIMIT + 1];
    keel_read_text(body, name, sizeof name);
    Seat seat = {.pawn = keel_read_unsigned(body)};
    if (keel_reader_finish(body, error) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    // Twice the limit, since the server's scripts and earlier servers add some.
    if (players->known.count >= 2 * (size_t)NET_KNOWN_PLAYER_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "the server names too many players");
    }
    KeelStatus status = keel_players_know(players, id, &seat.player, error);
    if (status == KEEL_OK) {
        status = keel_player_set_name(seat.player, name, error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    if (!keel_array_push(runtime->memory, &roster->seats, seat)) {
        return keel_fail_memory(error);
    }
    find_pawn(runtime, &seat);
    keel_player_set_present(players, seat.player, true);
    return KEEL_OK;
}

static void take_leave(Runtime *runtime, size_t index)
{
    Roster *roster = roster_of(runtime);
    Seat seat = roster->seats.items[index];
    keel_array_remove(&roster->seats, index);
    if (seat.is_announced) {
        player_leave(runtime, seat.player);
    } else {
        keel_player_set_present(runtime_players(runtime), seat.player, false);
    }
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)connection;
    char id[KEEL_PLAYER_TEXT_LIMIT + 1];
    keel_read_text(body, id, sizeof id);
    Roster *roster = roster_of(runtime);
    Seat *seat = find_seat(roster, keel_players_find(runtime_players(runtime), id));
    if (kind == KEEL_MESSAGE_PLAYER && !seat) {
        return take_player(runtime, id, body, error);
    }
    if (kind == KEEL_MESSAGE_PLAYER || !seat) {
        return keel_fail(error, KEEL_DAMAGED, "the server has lost track of its players");
    }
    if (kind == KEEL_MESSAGE_PLAYER_PAWN) {
        seat->pawn = keel_read_unsigned(body);
        find_pawn(runtime, seat);
    } else {
        take_leave(runtime, (size_t)(seat - roster->seats.items));
    }
    return keel_reader_finish(body, error);
}

static void open_roster(Runtime *runtime)
{
    Roster *roster = roster_of(runtime);
    KeelPlayer *local = keel_players_find(runtime_players(runtime), KEEL_LOCAL_PLAYER_ID);
    if (local && net_mode(runtime) == NET_CLIENT) {
        roster->own_state = local->state;
        roster->own_pawn = local->pawn;
        local->state = 0;
        local->pawn = 0;
    }
}

static void give_back_own_actors(Runtime *runtime, const Roster *roster)
{
    KeelPlayer *local = keel_players_find(runtime_players(runtime), KEEL_LOCAL_PLAYER_ID);
    if (local && !runtime->is_ended) {
        actor_destroy(runtime, local->state, END_REMOVED);
        local->state = roster->own_state;
        local->pawn = roster->own_pawn;
    }
}

static void close_roster(Runtime *runtime)
{
    Roster *roster = roster_of(runtime);
    if (net_mode(runtime) == NET_CLIENT) {
        while (roster->seats.count > 0) {
            take_leave(runtime, 0);
        }
        runtime_players(runtime)->me = NULL;
        give_back_own_actors(runtime, roster);
    }
    keel_array_free(&roster->seats);
}

const NetFeature roster_feature = {
    .state_size = sizeof(Roster),
    .open = open_roster,
    .close = close_roster,
    .join = join,
    .leave = leave,
    .first_kind = KEEL_MESSAGE_PLAYER,
    .last_kind = KEEL_MESSAGE_PLAYER_LEFT,
    .receive = receive,
    .only_a_server = "says who is playing",
    .after_receiving = roster_find_pawns,
    .send = send,
};
