// The frames that a client has yet to take.
#include "host/console/server_private.h"

#include <errno.h>
#include <sys/socket.h>

// Small frames share a parcel, and so a system call.
enum { PARCEL_SIZE = 64 << 10 };

// Whole frames.
typedef struct Parcel {
    KeelLink link;
    KeelBuffer frames;
} Parcel;

static Parcel *parcel_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, Parcel, link) : NULL;
}

static void free_parcel(Parcel *parcel)
{
    keel_list_remove(&parcel->link);
    keel_buffer_free(&parcel->frames);
    keel_free(parcel);
}

bool outbox_add(Outbox *outbox, KeelMemory *memory, const KeelConsoleFrame *frame)
{
    Parcel *parcel = parcel_at(outbox->parcels.last);
    if (!parcel || parcel->frames.size >= PARCEL_SIZE || parcel->frames.failed) {
        parcel = keel_allocate(memory, sizeof *parcel);
        if (!parcel) {
            return false;
        }
        parcel->frames.memory = memory;
        keel_list_append(&outbox->parcels, &parcel->link);
    }
    size_t old_size = parcel->frames.size;
    KeelStatus status = keel_console_encode(&parcel->frames, frame);
    outbox->size += parcel->frames.size - old_size;
    return status == KEEL_OK;
}

bool outbox_write(Outbox *outbox, int descriptor)
{
    Parcel *parcel = parcel_at(outbox->parcels.first);
    if (!parcel) {
        return true;
    }
    ssize_t size = send(descriptor, keel_buffer_text(&parcel->frames) + outbox->sent,
                        parcel->frames.size - outbox->sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size < 0) {
        return errno == EAGAIN;
    }
    outbox->sent += (size_t)size;
    outbox->size -= (size_t)size;
    if (outbox->sent == parcel->frames.size) {
        outbox->sent = 0;
        free_parcel(parcel);
    }
    return true;
}

void outbox_shorten(Outbox *outbox)
{
    while (outbox->parcels.count > 1) {
        Parcel *parcel = parcel_at(outbox->parcels.last);
        outbox->size -= parcel->frames.size;
        free_parcel(parcel);
    }
}

void outbox_free(Outbox *outbox)
{
    while (outbox->parcels.first) {
        free_parcel(parcel_at(outbox->parcels.first));
    }
    *outbox = (Outbox){0};
}
