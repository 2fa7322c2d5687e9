// Who hears what, and in which order. A dispatch works from a list of ids taken at its start, so
// that listeners may come and go while it runs.
#pragma once

#include "core/base/array.h"
#include "core/base/handle.h"
#include "core/base/list.h"
#include "core/base/map.h"

// Listeners are called by `order`, which is their package's, and then by `id`.
typedef struct KeelTurn {
    uint32_t order;
    KeelHandle id;
} KeelTurn;

typedef KEEL_ARRAY(KeelTurn) KeelTurns;

// Lives inside its owner, and must not move while it is in a list or a channel.
typedef struct KeelListener {
    KeelLink link;
    KeelTurn turn;
    struct KeelChannel *channel; // NULL in a plain list
} KeelListener;

// Zeroed is empty.
typedef struct KeelChannels {
    KeelMap by_tag;
} KeelChannels;

// `tag` has passed keel_tag_check. A partial listener also hears the channels below it.
// False when out of memory, like the two below.
bool keel_channels_add(KeelMemory *memory, KeelChannels *channels, KeelListener *listener,
                       const char *tag, bool is_partial);

// Appends the turns of all who hear `tag`, in order.
bool keel_channels_gather(KeelMemory *memory, const KeelChannels *channels, const char *tag,
                          KeelTurns *turns);

// The same for a plain list of listeners.
bool keel_listeners_gather(KeelMemory *memory, const KeelList *listeners, KeelTurns *turns);

// Takes a listener out of its channel or plain list, if it is in one.
void keel_channels_remove(KeelChannels *channels, KeelListener *listener);

// Every listener has been removed.
void keel_channels_free(KeelChannels *channels);
