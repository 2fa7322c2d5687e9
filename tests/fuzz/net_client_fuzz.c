// Whatever a server sends, its client's clock and motion stay numbers, and its tiles stay bounded.
#include "core/net/interpolation.h"
#include "core/net/server_time.h"
#include "core/net/tile_sync.h"
#include "tests/fuzz/net_packets.h"

enum { MOST_CHUNKS = 4 };

typedef struct Client {
    KeelMemory *memory;
    double seconds;
    KeelServerTime time;
    KeelPlayhead playhead;
    KeelTrack track;
    KeelTilemap map;
} Client;

static void put_motion(KeelBuffer *out, KeelBuffer *message)
{
    keel_write_byte(message, KEEL_MESSAGE_CLOCK);
    keel_write_clock_report(message, &(KeelClockReport){10, 0.17, 60, 1, false});
    fuzz_put_message(out, message, FUZZ_ENDS_FRAME, 255);
    for (int i = 0; i < 6; i++) {
        KeelMotion motion = fuzz_motion_at(i / 3.0);
        keel_write_byte(message, KEEL_MESSAGE_MOTION);
        keel_write_unsigned(message, 4 + ((uint64_t)i ^ 1));
        keel_write_flag(message, i == 4);
        keel_write_byte(message, (uint8_t)(i + 1));
        keel_write_motion(message, &motion);
        fuzz_put_message(out, message, FUZZ_ENDS_FRAME | (i == 4 ? 0 : FUZZ_UNRELIABLE), 255);
    }
}

static void put_tiles(KeelBuffer *out, KeelBuffer *message)
{
    KeelTilemap map = {.size = 1};
    KeelTilesSent sent = {0};
    keel_tile_set_add(&map.solid, 7);
    keel_write_byte(message, KEEL_MESSAGE_TILE_MAP);
    keel_write_tile_set(message, &map.solid);
    fuzz_put_message(out, message, 0, 255);
    static const KeelTile tiles[] = {7, 300, 0};
    for (int i = 0; i < 3; i++) {
        keel_tilemap_fill(&map, out->memory, (KeelCell){-2, 0}, (KeelCell){2, i}, tiles[i], NULL);
        keel_write_byte(message, KEEL_MESSAGE_TILES);
        keel_write_tile_changes(message, KEEL_PACKET_SIZE, &map, &sent);
        fuzz_put_message(out, message, 0, 30);
    }
    keel_tiles_sent_free(&sent);
    keel_chunks_free(&map.chunks);
}

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    if (index >= 2) {
        return false;
    }
    KeelBuffer message = {.memory = out->memory};
    keel_write_byte(&message, KEEL_MESSAGE_WELCOME);
    fuzz_put_message(out, &message, 0, 255);
    (index == 0 ? put_motion : put_tiles)(out, &message);
    keel_write_byte(&message, KEEL_MESSAGE_GOODBYE);
    keel_write_text(&message, "ferm\xc3\xa9");
    fuzz_put_message(out, &message, 0, 255);
    return true;
}

static void receive_clock(Client *client, KeelReader *body)
{
    KeelClockReport report = keel_read_clock_report(body);
    if (!body->failed) {
        keel_server_time_hear(&client->time, report.time, client->seconds);
        client->playhead.rate = report.rate;
        keel_playhead_hear(&client->playhead, report.frame);
    }
}

static void receive_motion(Client *client, KeelReader *body)
{
    KeelMotionSample sample = {.frame = keel_read_frame(body)};
    sample.is_exact = keel_read_flag(body);
    sample.run = keel_read_byte(body);
    sample.motion = keel_read_motion(body);
    if (!body->failed) {
        keel_playhead_hear(&client->playhead, sample.frame);
        keel_track_add(&client->track, client->memory, &sample);
    }
}

static KeelStatus receive(void *state, KeelSessionEvent *event, KeelError *error)
{
    Client *client = state;
    KeelReader *body = &event->body;
    switch (event->message) {
    case KEEL_MESSAGE_WELCOME:
        keel_connection_admit(event->connection);
        break;
    case KEEL_MESSAGE_CLOCK:
        receive_clock(client, body);
        break;
    case KEEL_MESSAGE_MOTION:
        receive_motion(client, body);
        break;
    case KEEL_MESSAGE_TILE_MAP:
        keel_read_tile_set(body, &client->map.solid);
        keel_tilemap_refresh(&client->map);
        break;
    case KEEL_MESSAGE_TILES:
        return keel_read_tile_changes(body, &client->map, client->memory, MOST_CHUNKS, error);
    default:
        return KEEL_DAMAGED;
    }
    return keel_reader_finish(body, error);
}

static void step(void *state)
{
    Client *client = state;
    client->seconds += FUZZ_STEP;
    keel_server_time_advance(&client->time, KEEL_DEFAULT_SMOOTHING, client->seconds, FUZZ_STEP);
    FUZZ_CHECK(isfinite(client->time.now));

    keel_playhead_advance(&client->playhead, FUZZ_STEP);
    KeelMotion motion;
    keel_track_show(&client->track, client->playhead.shown, FUZZ_STEP, &motion);
    fuzz_check_motion(&motion);

    FUZZ_CHECK(client->map.chunks.count <= MOST_CHUNKS);
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    Client client = {.memory = memory, .map.size = 1};
    keel_track_reset(&client.track, &(KeelMotionSample){.motion = fuzz_motion_at(0), .run = 1});
    FuzzVictim victim = {.state = &client, .receive = receive, .step = step};
    fuzz_packets(memory, &victim, (KeelReader){.bytes = bytes, .size = size});
    keel_track_free(&client.track);
    keel_chunks_free(&client.map.chunks);
}
