// Tells clients who is playing, and which actor is each player's pawn.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature roster_feature;

// On a client: gives players those of their pawns that have arrived. It runs no script.
void roster_find_pawns(Runtime *runtime);

// On a client that has joined: calls `players.on_join` for those who have come.
void roster_announce(Runtime *runtime);
