// Actors and players as the network knows them. An actor with `net` is its id, a part without it
// is a path such as "12/chest/lid", and a player is their id.
#pragma once

#include "core/prefab/template.h"
#include "core/value/codec.h"
#include "core/world/players.h"

typedef KEEL_ARRAY(KeelNetId) KeelNetIdList;

// Fill in the first four. Must not move while one of its codecs is in use.
typedef struct KeelNetIds {
    KeelWorld *world;
    KeelPlayers *players;
    const KeelSchemas *schemas;
    bool is_client;

    KeelValues lent;     // the strings that a codec borrows while it encodes
    KeelNetIdList *seen; // if set, gets the id in each reference to an actor that is decoded
} KeelNetIds;

KeelCodec keel_net_ids_codec(KeelNetIds *ids);

// The same, but it names an actor that is ending too: a call from `end_play` precedes the end.
KeelCodec keel_net_ids_call_codec(KeelNetIds *ids);

// Frees what encoding has piled up. Call it every frame, and at the end.
void keel_net_ids_tidy(KeelNetIds *ids);

// The server's own actor, or on a client its replica. NULL if it is gone or ending.
KeelActor *keel_net_ids_find(const KeelNetIds *ids, KeelNetId id);

// The actor if it has `net`, else the nearest of its makers that has, else NULL.
KeelActor *keel_net_anchor(const KeelWorld *world, KeelActor *actor);

// The name by which its maker knows it, borrowed. Nil if it has no maker.
KeelValue keel_part_name(const KeelWorld *world, const KeelActor *actor);
