// Whatever a client sends, it gets in only on the server's terms, and moves no faster than it may.
#include "core/net/call_messages.h"
#include "core/net/handshake.h"
#include "core/net/steering.h"
#include "tests/fuzz/net_packets.h"

static const double MAX_SPEED = 10;

static const KeelRelease MODS[] = {{"hats", "1.0", false}, {"maps", "2.1", true}};
static const KeelTerms TERMS = {{"arena", "1.0", false}, MODS, 2, "sesame"};

typedef struct Server {
    KeelMemory *memory;
    bool has_admitted;
    KeelSteering steering;
    double seconds;
} Server;

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    if (index >= 2) {
        return false;
    }
    KeelBuffer message = {.memory = out->memory};
    keel_write_byte(&message, KEEL_MESSAGE_HELLO);
    keel_hello_write(&message, &TERMS, &(KeelIdentity){.key = {1, 2, 3}, .name = "Zo\xc3\xab"});
    fuzz_put_message(out, &message, FUZZ_ENDS_FRAME, index == 0 ? 255 : 20);
    for (int frame = 1; index == 0 && frame <= 6; frame++) {
        KeelMotion motion = fuzz_motion_at(frame * frame / 3.0);
        keel_write_byte(&message, KEEL_MESSAGE_REPORT);
        keel_write_unsigned(&message, 1);
        keel_write_unsigned(&message, (uint64_t)frame);
        keel_write_flag(&message, frame == 6);
        keel_write_motion(&message, &motion);
        fuzz_put_message(out, &message, frame % 4, 255);
    }
    keel_write_byte(&message, KEEL_MESSAGE_CALL);
    (void)keel_codec_encode(&(KeelCodec){0}, &message, (KeelValue){0}, NULL);
    keel_write_text(&message, "arena:Gun");
    keel_write_text(&message, "fire");
    keel_write_unsigned(&message, 1);
    keel_buffer_append_text(&message, "\x01\x54\x01\x2f\x85\x01\x32hi\x41p");
    fuzz_put_message(out, &message, 0, 255);
    (void)keel_relay_write(&message, &(KeelCodec){0}, &(KeelRelay){"Chat", keel_integer(1)}, NULL);
    fuzz_put_message(out, &message, 0, 255);
    keel_write_byte(&message, KEEL_MESSAGE_GOODBYE);
    keel_write_text(&message, "bye");
    fuzz_put_message(out, &message, 0, 255);
    return true;
}

static KeelStatus receive_hello(Server *server, KeelSessionEvent *event, KeelError *error)
{
    KeelReader hello = event->body;
    KeelIdentity identity;
    KeelStatus status = keel_hello_judge(&event->body, &TERMS, &identity, error);
    if (status != KEEL_OK) {
        return status;
    }
    bool has_password = false;
    size_t size = strlen(TERMS.password);
    for (size_t at = 0; at + size <= hello.size; at++) {
        has_password |= memcmp(hello.bytes + at, TERMS.password, size) == 0;
    }
    FUZZ_CHECK(has_password && keel_check_player_name(identity.name, NULL) == KEEL_OK);
    char id[KEEL_PLAYER_ID_SIZE];
    keel_identity_id(&identity, 0, id);
    keel_connection_admit(event->connection);
    server->has_admitted = true;
    return KEEL_OK;
}

static KeelStatus receive_report(Server *server, KeelReader *body, KeelError *error)
{
    KeelSteeringReport report = {.correction = keel_read_unsigned(body)};
    report.sample.frame = keel_read_frame(body);
    report.sample.is_exact = keel_read_flag(body);
    report.sample.motion = keel_read_motion(body);
    KeelStatus status = keel_reader_finish(body, error);
    if (status == KEEL_OK) {
        keel_steering_report(&server->steering, &report, MAX_SPEED);
    }
    return status;
}

static KeelStatus receive_call(Server *server, KeelReader *body, KeelError *error)
{
    KeelCall call;
    KeelStatus status = keel_call_read(body, &(KeelCodec){0}, server->memory, &call, error);
    if (status == KEEL_OK) {
        FUZZ_CHECK(keel_text_is_utf8(call.method, strlen(call.method)));
        keel_call_release(&call);
    }
    return status;
}

static KeelStatus receive_relay(Server *server, KeelReader *body, KeelError *error)
{
    KeelRelay relay;
    KeelStatus status = keel_relay_read_channel(body, &relay, error);
    if (status == KEEL_OK) {
        FUZZ_CHECK(!keel_tag_matches(relay.channel, "Keel.Message"));
        status = keel_relay_read_payload(body, &(KeelCodec){0}, server->memory, &relay, error);
    }
    keel_value_release(relay.payload);
    return status;
}

static KeelStatus receive(void *state, KeelSessionEvent *event, KeelError *error)
{
    Server *server = state;
    if (!server->has_admitted) {
        return receive_hello(server, event, error);
    }
    if (event->message == KEEL_MESSAGE_REPORT) {
        return receive_report(server, &event->body, error);
    }
    if (event->message == KEEL_MESSAGE_CALL) {
        return receive_call(server, &event->body, error);
    }
    return receive_relay(server, &event->body, error);
}

static void step(void *state)
{
    Server *server = state;
    const KeelMotion *motion = &server->steering.motion;
    fuzz_check_motion(motion);
    KeelVec3 at = motion->transform.position;
    FUZZ_CHECK(hypot(hypot(at.x, at.y), at.z) <= MAX_SPEED * (0.6 + 1.03 * server->seconds));
    keel_steering_corrected(&server->steering, 1);
    keel_steering_pass_time(&server->steering, FUZZ_STEP);
    server->seconds += FUZZ_STEP;
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    Server server = {.memory = memory};
    KeelMotion start = fuzz_motion_at(0);
    keel_steering_begin(&server.steering, &start);
    FuzzVictim victim = {.is_server = true, .state = &server, .receive = receive, .step = step};
    fuzz_packets(memory, &victim, (KeelReader){.bytes = bytes, .size = size});
}
