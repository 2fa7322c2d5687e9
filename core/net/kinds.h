// The first byte of every message. These numbers are sent: a change of any, or of what follows one,
// needs a new KEEL_PROTOCOL_VERSION.
#pragma once

enum { KEEL_PROTOCOL_VERSION = 1 };

// Each topic has a range of its own, from the number that is given here.
typedef enum KeelMessageKind {
    // The connection itself, and players.
    KEEL_MESSAGE_HELLO = 1,
    KEEL_MESSAGE_GOODBYE,
    KEEL_MESSAGE_WELCOME,
    KEEL_MESSAGE_READY,
    KEEL_MESSAGE_PLAYER,
    KEEL_MESSAGE_PLAYER_PAWN,
    KEEL_MESSAGE_PLAYER_LEFT,

    // Actors and their components.
    KEEL_MESSAGE_SPAWN = 32,
    KEEL_MESSAGE_CHANGES,
    KEEL_MESSAGE_END,

    // Movement and time.
    KEEL_MESSAGE_MOTION = 48,
    KEEL_MESSAGE_CLOCK,
    KEEL_MESSAGE_CORRECTION,
    KEEL_MESSAGE_RELEASE,
    KEEL_MESSAGE_REPORT,

    // Levels and tile maps.
    KEEL_MESSAGE_TRAVEL = 64,
    KEEL_MESSAGE_ARRIVED,
    KEEL_MESSAGE_DEPARTURE,
    KEEL_MESSAGE_TILE_MAP,
    KEEL_MESSAGE_TILES,
    KEEL_MESSAGE_TILE_MAP_GONE,

    // Calls, relayed messages, settings and mods.
    KEEL_MESSAGE_CALL = 80,
    KEEL_MESSAGE_RELAY,
    KEEL_MESSAGE_SETTING,
    KEEL_MESSAGE_MOD_STOPPED,
} KeelMessageKind;
