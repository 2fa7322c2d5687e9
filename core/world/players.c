#include "core/world/players.h"

#include "core/base/text.h"
#include "core/world/net_ties.h"

#include <string.h>

void keel_players_free(KeelPlayers *players)
{
    keel_map_free_with_values(&players->by_id);
    keel_array_free(&players->known);
    *players = (KeelPlayers){.memory = players->memory};
}

KeelPlayer *keel_players_find(const KeelPlayers *players, const char *id)
{
    return keel_map_get(&players->by_id, id, strlen(id));
}

KeelPlayer *keel_players_get(const KeelPlayers *players, KeelReference reference)
{
    uint32_t slot = keel_reference_slot(reference);
    KeelPlayer *player = slot < players->known.count ? players->known.items[slot] : NULL;
    return player && player->reference == reference ? player : NULL;
}

static KeelStatus check_text(const char *what, const char *text, KeelError *error)
{
    size_t size = strlen(text);
    if (size == 0 || size > KEEL_PLAYER_TEXT_LIMIT || !keel_text_is_utf8(text, size)) {
        return keel_fail(error, KEEL_INVALID, "a player's %s must be UTF-8 of 1 to %d bytes", what,
                         KEEL_PLAYER_TEXT_LIMIT);
    }
    return KEEL_OK;
}

static KeelStatus add(KeelPlayers *players, const char *id, KeelPlayer **added, KeelError *error)
{
    size_t slot = players->known.count;
    if (slot == KEEL_SLOT_COUNT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a game knows at most %u players", KEEL_SLOT_COUNT);
    }
    size_t size = strlen(id);
    KeelPlayer *player = keel_allocate(players->memory, sizeof *player + size + 1);
    if (!player) {
        return keel_fail_memory(error);
    }
    player->reference = keel_reference_make(KEEL_PLAYER_REFERENCE, (uint32_t)slot, slot + 1);
    memcpy(player->id, id, size + 1);
    memcpy(player->name, id, size + 1);
    if (!keel_array_reserve(players->memory, &players->known, slot + 1) ||
        !keel_map_put(players->memory, &players->by_id, player->id, size, player)) {
        keel_free(player);
        return keel_fail_memory(error);
    }
    players->known.items[players->known.count++] = player;
    *added = player;
    return KEEL_OK;
}

KeelStatus keel_players_know(KeelPlayers *players, const char *id, KeelPlayer **player,
                             KeelError *error)
{
    KeelPlayer *known = keel_players_find(players, id);
    if (known) {
        *player = known;
        return KEEL_OK;
    }
    KeelStatus status = check_text("id", id, error);
    return status == KEEL_OK ? add(players, id, player, error) : status;
}

KeelStatus keel_player_set_name(KeelPlayer *player, const char *name, KeelError *error)
{
    KeelStatus status = check_text("name", name, error);
    if (status == KEEL_OK) {
        memmove(player->name, name, strlen(name) + 1);
    }
    return status;
}

void keel_player_set_present(KeelPlayers *players, KeelPlayer *player, bool is_present)
{
    if (!is_present) {
        keel_list_remove(&player->in_present);
    } else if (!player->is_present) {
        keel_list_append(&players->present, &player->in_present);
    }
    player->is_present = is_present;
}

void keel_player_possess(KeelPlayers *players, KeelPlayer *player, KeelActorId pawn)
{
    for (size_t i = 0; i < players->known.count; i++) {
        if (players->known.items[i]->pawn == pawn) {
            players->known.items[i]->pawn = 0;
        }
    }
    player->pawn = pawn;
}

static KeelNetActor *record_of(const KeelWorld *world, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(world, id);
    return actor ? keel_actor_net(actor) : NULL;
}

KeelStatus keel_player_take_pawn(KeelWorld *world, KeelPlayers *players, KeelPlayer *player,
                                 KeelActorId pawn, KeelError *error)
{
    KeelNetActor *taken = record_of(world, pawn);
    KeelStatus status =
        taken ? keel_net_actor_set_owner(world, taken, player->reference, error) : KEEL_OK;
    if (status != KEEL_OK) {
        return status;
    }
    KeelNetActor *left = record_of(world, player->pawn);
    if (left && left != taken && left->owner == player->reference) {
        (void)keel_net_actor_set_owner(world, left, 0, NULL); // which needs no memory
    }
    keel_player_possess(players, player, pawn);
    return KEEL_OK;
}

KeelStatus keel_state_actor_ensure(KeelWorld *world, KeelActorId *state, KeelError *error)
{
    if (keel_world_actor(world, *state)) {
        return KEEL_OK;
    }
    KeelActor *actor = NULL;
    KeelStatus status = keel_world_add(world, world->memory, (KeelVec3){0}, &actor, error);
    if (status != KEEL_OK) {
        return status;
    }
    keel_actor_set_flag(world, actor, KEEL_ACTOR_STATE, true);
    keel_actor_set_flag(world, actor, KEEL_ACTOR_PERSISTENT, true);
    KeelNetOptions options = keel_net_defaults;
    options.always_relevant = true;
    if (keel_net_actor_configure(world, actor, &options) != KEEL_OK) {
        keel_world_remove(world, actor);
        return keel_fail_memory(error);
    }
    *state = actor->id;
    return KEEL_OK;
}

KeelStatus keel_player_ensure_state(KeelWorld *world, KeelPlayer *player, KeelError *error)
{
    KeelStatus status = keel_state_actor_ensure(world, &player->state, error);
    KeelNetActor *net = status == KEEL_OK ? record_of(world, player->state) : NULL;
    return net ? keel_net_actor_set_owner(world, net, player->reference, error) : status;
}
