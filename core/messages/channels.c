#include "core/messages/channels.h"

#include "core/base/tags.h"
#include "core/base/text.h"

#include <stdlib.h>

// Exists while somebody listens.
typedef struct KeelChannel {
    KeelList exact;
    KeelList partial;
    size_t size;
    char tag[]; // in lower case
} KeelChannel;

static size_t lower_tag(const char *tag, char lowered[KEEL_TAG_LIMIT])
{
    size_t size = 0;
    for (; tag[size] && size < KEEL_TAG_LIMIT; size++) {
        lowered[size] = keel_lower(tag[size]);
    }
    return size;
}

static KeelChannel *open_channel(KeelMemory *memory, KeelChannels *channels, const char *tag)
{
    char lowered[KEEL_TAG_LIMIT] = {0};
    size_t size = lower_tag(tag, lowered);
    KeelChannel *channel = keel_map_get(&channels->by_tag, lowered, size);
    if (channel) {
        return channel;
    }
    channel = keel_allocate(memory, sizeof *channel + size);
    if (!channel) {
        return NULL;
    }
    channel->size = size;
    memcpy(channel->tag, lowered, size);
    if (!keel_map_put(memory, &channels->by_tag, channel->tag, size, channel)) {
        keel_free(channel);
        return NULL;
    }
    return channel;
}

bool keel_channels_add(KeelMemory *memory, KeelChannels *channels, KeelListener *listener,
                       const char *tag, bool is_partial)
{
    KeelChannel *channel = open_channel(memory, channels, tag);
    if (channel) {
        listener->channel = channel;
        keel_list_append(is_partial ? &channel->partial : &channel->exact, &listener->link);
    }
    return channel != NULL;
}

void keel_channels_remove(KeelChannels *channels, KeelListener *listener)
{
    KeelChannel *channel = listener->channel;
    keel_list_remove(&listener->link);
    listener->channel = NULL;
    if (channel && channel->exact.count == 0 && channel->partial.count == 0) {
        keel_map_remove(&channels->by_tag, channel->tag, channel->size);
        keel_free(channel);
    }
}

static bool append_turns(KeelMemory *memory, const KeelList *listeners, KeelTurns *turns)
{
    if (!keel_array_reserve(memory, turns, turns->count + listeners->count)) {
        return false;
    }
    for (KeelLink *link = listeners->first; link; link = link->next) {
        turns->items[turns->count++] = KEEL_CONTAINER(link, KeelListener, link)->turn;
    }
    return true;
}

static int compare_turns(const void *first, const void *second)
{
    const KeelTurn *a = first;
    const KeelTurn *b = second;
    if (a->order != b->order) {
        return a->order < b->order ? -1 : 1;
    }
    return a->id < b->id ? -1 : 1;
}

// They are usually in order already.
static void sort_turns(KeelTurns *turns, size_t first)
{
    for (size_t i = first + 1; i < turns->count; i++) {
        if (compare_turns(&turns->items[i - 1], &turns->items[i]) > 0) {
            qsort(turns->items + first, turns->count - first, sizeof(KeelTurn), compare_turns);
            return;
        }
    }
}

bool keel_listeners_gather(KeelMemory *memory, const KeelList *listeners, KeelTurns *turns)
{
    size_t first = turns->count;
    if (!append_turns(memory, listeners, turns)) {
        return false;
    }
    sort_turns(turns, first);
    return true;
}

bool keel_channels_gather(KeelMemory *memory, const KeelChannels *channels, const char *tag,
                          KeelTurns *turns)
{
    char lowered[KEEL_TAG_LIMIT] = {0};
    size_t size = lower_tag(tag, lowered);
    size_t first = turns->count;
    for (size_t end = 1; end <= size; end++) {
        bool ends_part = end == size || lowered[end] == '.';
        const KeelChannel *channel =
            ends_part ? keel_map_get(&channels->by_tag, lowered, end) : NULL;
        if (channel && (!append_turns(memory, &channel->partial, turns) ||
                        (end == size && !append_turns(memory, &channel->exact, turns)))) {
            turns->count = first;
            return false;
        }
    }
    sort_turns(turns, first);
    return true;
}

void keel_channels_free(KeelChannels *channels)
{
    keel_map_free(&channels->by_tag);
}
