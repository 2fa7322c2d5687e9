// The sections of a save that hold the actors, the clock and the players.
#include "bindings/saves/sections.h"
#include "bindings/world/component_life.h"
#include "bindings/world/players.h"
#include "core/prefab/origin.h"

static KeelStatus write_actors(SaveWriter *writer, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < keel_capture_count(writer->capture) && status == KEEL_OK; i++) {
        KeelValue record = {0};
        status = keel_capture_record(writer->capture, i, &record, error);
        if (status == KEEL_OK) {
            status = section_put(writer, record, error);
        }
    }
    return status;
}

static KeelStatus prepare_actors(SectionValues *section, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < section->values.count && status == KEEL_OK; i++) {
        status = keel_restore_add(section->restore, section->values.items[i], error);
    }
    return status;
}

const Section actors_section = {.name = "actors", .write = write_actors, .prepare = prepare_actors};

static KeelStatus write_clock(SaveWriter *writer, KeelError *error)
{
    return section_put(writer, keel_float(keel_clock_game_time(&writer->runtime->clock)), error);
}

static KeelStatus prepare_clock(SectionValues *section, KeelError *error)
{
    const KeelValue *time = section->values.items;
    if (section->values.count != 1 || time->type != KEEL_FLOAT || !(time->number >= 0) ||
        time->number > (double)KEEL_TICKS_NEVER) {
        return keel_fail(error, KEEL_DAMAGED, "its clock does not hold a time");
    }
    return KEEL_OK;
}

static void apply_clock(SectionValues *section)
{
    keel_clock_set_game_time(&section->runtime->clock, section->values.items[0].number);
}

const Section clock_section = {
    .name = "clock",
    .write = write_clock,
    .prepare = prepare_clock,
    .apply = apply_clock,
};

// The row whose id is empty is the world's own.
enum { PLAYER_ID, PLAYER_NAME, PLAYER_STATE, PLAYER_PAWN, PLAYER_WIDTH };

static KeelStatus write_player(SaveWriter *writer, const char *id, const char *name,
                               KeelActorId state, KeelActorId pawn, KeelError *error)
{
    KeelStatus status = section_put_text(writer, id, error);
    if (status == KEEL_OK) {
        status = section_put_text(writer, name, error);
    }
    if (status == KEEL_OK) {
        status = section_put(writer, keel_integer(keel_capture_id(writer->capture, state)), error);
    }
    if (status == KEEL_OK) {
        status = section_put(writer, keel_integer(keel_capture_id(writer->capture, pawn)), error);
    }
    return status;
}

static KeelStatus write_players(SaveWriter *writer, KeelError *error)
{
    const KeelPlayers *players = runtime_players(writer->runtime);
    KeelStatus status = write_player(writer, "", "", players->world_state, 0, error);
    for (size_t i = 0; i < players->known.count && status == KEEL_OK; i++) {
        const KeelPlayer *player = players->known.items[i];
        status = write_player(writer, player->id, player->name, player->state, player->pawn, error);
    }
    return status;
}

static KeelStatus prepare_player(SectionValues *section, const KeelValue *row, KeelError *error)
{
    KeelPlayers *players = runtime_players(section->runtime);
    const char *id = row[PLAYER_ID].string->bytes;
    KeelPlayer *player = NULL;
    KeelStatus status = *id ? keel_players_know(players, id, &player, error) : KEEL_OK;
    if (status != KEEL_OK || row[PLAYER_STATE].integer == 0) {
        return status;
    }
    KeelActorId *state = player ? &player->state : &players->world_state;
    KeelWorld *world = &section->runtime->world->core;
    status = player ? keel_player_ensure_state(world, player, error)
                    : keel_state_actor_ensure(world, state, error);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_restore_onto(section->restore, row[PLAYER_STATE].integer, *state, error);
}

static KeelStatus prepare_players(SectionValues *section, KeelError *error)
{
    static const KeelType ROW[] = {KEEL_STRING, KEEL_STRING, KEEL_INTEGER, KEEL_INTEGER};
    if (!section_has_rows(section, ROW, PLAYER_WIDTH)) {
        return keel_fail(error, KEEL_DAMAGED, "its list of players is not valid");
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < section->values.count && status == KEEL_OK; i += PLAYER_WIDTH) {
        status = prepare_player(section, &section->values.items[i], error);
    }
    return status;
}

// A state actor stays the same actor, and holds nothing but what the save gives it.
static void empty_state(Runtime *runtime, KeelActorId id)
{
    KeelWorld *world = &runtime->world->core;
    if (actor_is_valid(world, id)) {
        components_end(runtime, id, END_TRAVEL);
    }
    KeelActor *actor = keel_world_actor(world, id);
    if (!actor) {
        return;
    }
    while (actor->components) {
        keel_component_remove(world, actor->components);
    }
    keel_actor_clear_tags(world, actor);
    if (actor->extras) {
        keel_origin_free(actor->extras->origin); // with the data of absent types
    }
}

static void clear_players(SectionValues *section)
{
    const KeelPlayers *players = runtime_players(section->runtime);
    for (size_t i = 0; i < players->known.count; i++) {
        empty_state(section->runtime, players->known.items[i]->state);
    }
    empty_state(section->runtime, players->world_state);
}

static void apply_players(SectionValues *section)
{
    KeelPlayers *players = runtime_players(section->runtime);
    for (size_t i = 0; i < section->values.count; i += PLAYER_WIDTH) {
        const KeelValue *row = &section->values.items[i];
        KeelPlayer *player = keel_players_find(players, row[PLAYER_ID].string->bytes);
        KeelActorId pawn = keel_restore_actor(section->restore, row[PLAYER_PAWN].integer);
        if (player && pawn != 0) {
            keel_player_possess(players, player, pawn);
        }
        if (player && !player->is_present) {
            keel_player_set_name(player, row[PLAYER_NAME].string->bytes, NULL);
        }
    }
}

const Section players_section = {
    .name = "players",
    .write = write_players,
    .prepare = prepare_players,
    .clear = clear_players,
    .apply = apply_players,
};
