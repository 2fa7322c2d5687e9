#include "core/net/session.h"

#include "core/base/array.h"
#include "core/net/memory_transport.h"
#include "tests/core/support/test.h"

#include <string.h>

static const double STEP = 1.0 / 60;

typedef struct End {
    KeelMemoryMachine *machine;
    KeelSession *session;
    KeelConnection *connection;
    uint64_t next_reliable; // the number of the reliable message that is due
    size_t unreliable_count;
} End;

typedef struct Pair {
    KeelMemory *memory;
    KeelMemory *outside; // the network's
    KeelMemoryNetwork *network;
    End server;
    End client;
} Pair;

// A numbered message, filled with what follows from its number.
static KeelStatus send_numbered(End *end, KeelSending sending, uint64_t number, size_t size)
{
    KeelBuffer *out = keel_message_begin(end->connection, KEEL_MESSAGE_CALL);
    keel_write_flag(out, sending == KEEL_SEND_RELIABLY);
    keel_write_unsigned(out, number);
    keel_write_unsigned(out, size);
    char *filling = keel_buffer_extend(out, size);
    for (size_t i = 0; filling && i < size; i++) {
        filling[i] = (char)((number + i) % 101);
    }
    return keel_message_send(end->connection, sending);
}

static void take_numbered(End *end, KeelReader *body)
{
    bool is_reliable = keel_read_flag(body);
    uint64_t number = keel_read_unsigned(body);
    KeelReader filling = keel_read_bytes(body);
    assert_int_equal(keel_reader_finish(body, NULL), KEEL_OK);
    bool is_intact = true;
    for (size_t i = 0; i < filling.size; i++) {
        is_intact &= filling.bytes[i] == (char)((number + i) % 101);
    }
    assert_true(is_intact);
    if (is_reliable) {
        assert_int_equal(number, end->next_reliable);
        end->next_reliable++;
    } else {
        end->unreliable_count++;
    }
}

static void step_end(End *end, double real_seconds)
{
    keel_session_begin_frame(end->session, STEP, real_seconds);
    KeelSessionEvent event;
    while (keel_session_next_event(end->session, &event)) {
        if (event.kind == KEEL_SESSION_CONNECTED) {
            end->connection = event.connection;
        } else if (event.kind == KEEL_SESSION_MESSAGE) {
            take_numbered(end, &event.body);
        }
    }
    keel_session_flush(end->session);
}

static void step(Pair *pair, int frames)
{
    for (int i = 0; i < frames; i++) {
        step_end(&pair->server, STEP);
        step_end(&pair->client, STEP);
        keel_memory_network_advance(pair->network, STEP);
    }
}

static void open_end(Pair *pair, End *end, size_t max_peers)
{
    end->machine = keel_memory_network_add_machine(pair->network);
    KeelSessionOptions options = {
        .transport = keel_memory_machine_transport(end->machine),
        .address = "7000",
        .max_peers = max_peers,
    };
    assert_int_equal(keel_session_open(pair->memory, &options, &end->session, NULL), KEEL_OK);
}

static Pair connect_pair(KeelMemory *memory)
{
    Pair pair = {.memory = memory, .outside = keel_memory_open(keel_system_allocator)};
    pair.network = keel_memory_network_create(pair.outside, 1);
    open_end(&pair, &pair.server, 4);
    open_end(&pair, &pair.client, 0);
    step(&pair, 2);
    assert_non_null(pair.server.connection);
    assert_non_null(pair.client.connection);
    return pair;
}

static Pair admit_pair(KeelMemory *memory)
{
    Pair pair = connect_pair(memory);
    keel_connection_admit(pair.server.connection);
    keel_connection_admit(pair.client.connection);
    return pair;
}

static void close_pair(Pair *pair)
{
    keel_session_close(pair->client.session);
    keel_session_close(pair->server.session);
    keel_memory_network_destroy(pair->network);
    keel_memory_close(pair->outside);
}

static void expect_end(Pair *pair, const char *reason)
{
    step(pair, 3);
    assert_false(keel_connection_is_open(pair->server.connection));
    assert_false(keel_connection_is_open(pair->client.connection));
    assert_string_equal(keel_connection_reason(pair->server.connection), reason);
    assert_string_equal(keel_connection_reason(pair->client.connection), reason);
    close_pair(pair);
}

static void reliable_messages_arrive_once_whole_and_in_order(void **state)
{
    Pair pair = admit_pair(*state);
    KeelLinkQuality bad = {.latency = 0.15, .jitter = 0.1, .loss = 0.3};
    keel_memory_machine_set_quality(pair.client.machine, bad);
    TestRandom random = {8};
    uint64_t sent[2] = {0};
    for (int round = 0; round < 1000; round++) {
        int side = (int)test_random_between(&random, 0, 1);
        End *end = side ? &pair.client : &pair.server;
        size_t size = (size_t)test_random_between(&random, 0, round % 20 ? 200 : 20000);
        send_numbered(end, KEEL_SEND_RELIABLY, sent[side]++, size);
        send_numbered(&pair.server, KEEL_SEND_UNRELIABLY, 0, size % 1100);
        step(&pair, round % 3 == 0);
    }
    step(&pair, 1200);
    assert_int_equal(pair.client.next_reliable, sent[0]);
    assert_int_equal(pair.server.next_reliable, sent[1]);
    assert_in_range(pair.client.unreliable_count, 550, 850);
    keel_connection_close(pair.server.connection, "done");
    step(&pair, 600);
    expect_end(&pair, "done");
}

static void small_messages_share_packets(void **state)
{
    Pair pair = admit_pair(*state);
    step(&pair, 60);
    assert_int_equal(keel_connection_counters(pair.server.connection).sent.bytes, 0);
    for (uint64_t i = 0; i < 100; i++) {
        send_numbered(&pair.server, KEEL_SEND_RELIABLY, i, 15); // 20 bytes in all
        send_numbered(&pair.server, KEEL_SEND_UNRELIABLY, i, 15);
    }
    step(&pair, 60);
    KeelTraffic sent = keel_connection_counters(pair.server.connection).sent;
    KeelTraffic received = keel_connection_counters(pair.client.connection).received;
    assert_int_equal(sent.packets, 4);
    assert_int_equal(sent.bytes, 4000);
    assert_int_equal(received.bytes, 4000);
    assert_int_equal(received.messages, 200);
    assert_float_equal(sent.bytes_per_second, 4000, 1);
    close_pair(&pair);
}

static void an_unreliable_message_of_any_size_is_sent(void **state)
{
    Pair pair = admit_pair(*state);
    for (size_t size = KEEL_UNRELIABLE_SIZE - 20; size < KEEL_UNRELIABLE_SIZE + 20; size++) {
        assert_int_equal(send_numbered(&pair.server, KEEL_SEND_UNRELIABLY, 0, size), KEEL_OK);
    }
    step(&pair, 2);
    assert_int_equal(pair.client.unreliable_count, 40);
    close_pair(&pair);
}

static void a_message_beyond_the_limit_is_not_sent(void **state)
{
    Pair pair = admit_pair(*state);
    const size_t fits = KEEL_CLIENT_MESSAGE_LIMIT - 6;
    assert_int_equal(send_numbered(&pair.client, KEEL_SEND_RELIABLY, 0, fits + 1), KEEL_TOO_LARGE);
    assert_int_equal(send_numbered(&pair.client, KEEL_SEND_RELIABLY, 0, fits), KEEL_OK);
    step(&pair, 2);
    assert_int_equal(pair.server.next_reliable, 1);
    close_pair(&pair);
}

static void the_budget_shares_out_the_bandwidth(void **state)
{
    Pair pair = admit_pair(*state);
    uint64_t count = 0;
    for (int frame = 0; frame < 180; frame++) {
        while (keel_connection_budget(pair.server.connection) > 0) {
            send_numbered(&pair.server, KEEL_SEND_RELIABLY, count++, 700);
        }
        step(&pair, 1);
    }
    double rate = keel_connection_counters(pair.server.connection).sent.bytes_per_second;
    assert_float_equal(rate, KEEL_DEFAULT_BANDWIDTH, 1000);
    close_pair(&pair);
}

static void a_backlog_stops_the_budget_and_then_the_connection(void **state)
{
    Pair pair = admit_pair(*state);
    keel_memory_machine_set_quality(pair.client.machine, (KeelLinkQuality){.latency = 1000});
    send_numbered(&pair.server, KEEL_SEND_RELIABLY, 0, KEEL_DEFAULT_BANDWIDTH);
    step(&pair, 120);
    assert_int_equal(keel_connection_budget(pair.server.connection), 0);
    int count = 0;
    while (send_numbered(&pair.server, KEEL_SEND_RELIABLY, 0, 1 << 20) == KEEL_OK) {
        step(&pair, 1);
        assert_in_range(++count, 1, KEEL_SEND_QUEUE_LIMIT >> 20);
    }
    assert_string_equal(keel_connection_reason(pair.server.connection),
                        "the connection cannot keep up with what is sent");
    close_pair(&pair);
}

static void a_flood_of_messages_or_of_bytes_ends_the_connection(void **state)
{
    Pair pair = admit_pair(*state);
    for (int i = 0; i < 2 * KEEL_MESSAGE_BURST; i++) {
        send_numbered(&pair.client, KEEL_SEND_UNRELIABLY, 0, 0);
    }
    expect_end(&pair, "the client sends too much");

    pair = admit_pair(*state);
    for (uint64_t i = 0; i < 10; i++) {
        send_numbered(&pair.client, KEEL_SEND_RELIABLY, i, KEEL_BYTE_BURST / 8);
    }
    expect_end(&pair, "the client sends too much");
}

static void what_gathers_during_a_long_frame_is_no_flood(void **state)
{
    Pair pair = admit_pair(*state);
    for (int i = 0; i < 10 * KEEL_MESSAGE_RATE; i++) {
        send_numbered(&pair.client, KEEL_SEND_UNRELIABLY, 0, 0);
    }
    keel_session_flush(pair.client.session);
    step_end(&pair.server, 10);
    assert_int_equal(pair.server.unreliable_count, 10 * KEEL_MESSAGE_RATE);
    close_pair(&pair);
}

static void a_handshake_is_short_small_and_reliable(void **state)
{
    Pair pair = connect_pair(*state);
    send_numbered(&pair.client, KEEL_SEND_UNRELIABLY, 0, 0);
    step_end(&pair.server, 1000);
    for (int frame = 0; frame < 10000; frame++) {
        step_end(&pair.server, 0); // as fast as it can go
    }
    step(&pair, 60 * (KEEL_HANDSHAKE_SECONDS - 1));
    assert_true(keel_connection_is_open(pair.server.connection));
    assert_int_equal(pair.server.unreliable_count, 0);
    step(&pair, 60);
    expect_end(&pair, "the handshake took too long");

    pair = connect_pair(*state);
    send_numbered(&pair.client, KEEL_SEND_RELIABLY, 0, KEEL_HANDSHAKE_MESSAGE_LIMIT);
    expect_end(&pair, "a message is too large");
}

static void expect_refusal(KeelMemory *memory, KeelDelivery delivery, const char *bytes,
                           size_t size, const char *reason)
{
    Pair pair = admit_pair(memory);
    KeelConnection *good = pair.server.connection;
    KeelTransport raw = keel_memory_machine_transport(pair.client.machine);
    KeelEndpoint *endpoint = NULL;
    KeelPeerEvent connected;
    assert_int_equal(raw.connect(raw.context, "7000", &endpoint, NULL), KEEL_OK);
    step(&pair, 2);
    assert_true(raw.next_event(endpoint, &connected));
    keel_connection_admit(pair.server.connection);
    raw.send(endpoint, connected.peer, delivery, bytes, size);
    step(&pair, 2);
    assert_string_equal(keel_connection_reason(pair.server.connection), reason);
    assert_true(keel_connection_is_open(good));
    raw.close(endpoint);
    close_pair(&pair);
}

static void a_malformed_packet_ends_its_connection_only(void **state)
{
    expect_refusal(*state, KEEL_RELIABLE, "\0", 1, "a packet is malformed");
    expect_refusal(*state, KEEL_UNRELIABLE, "\x05\x50", 2, "a packet is malformed");
    expect_refusal(*state, KEEL_RELIABLE, "\xff\xff\xff\x01", 4, "a message is too large");
    expect_refusal(*state, KEEL_RELIABLE, "\x80\x80\x80\x80", 4, "a message is too large");
    expect_refusal(*state, KEEL_RELIABLE, "\x03\x02\x01\xff", 4, "the other end gave no reason");
}

static void a_long_reason_is_cut_between_characters(void **state)
{
    char reason[2 * KEEL_MESSAGE_SIZE + 1] = {0};
    for (size_t i = 0; i < KEEL_MESSAGE_SIZE; i++) {
        reason[2 * i] = '\xc3';
        reason[2 * i + 1] = '\xa9';
    }
    Pair pair = admit_pair(*state);
    keel_connection_close(pair.server.connection, reason);
    reason[KEEL_MESSAGE_SIZE - 2] = '\0';
    expect_end(&pair, reason);
}

static void without_memory_the_stream_ends_and_has_no_gap(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Pair pair = admit_pair(*state);
        test_memory_fail_after(count);
        for (uint64_t i = 0; i < 4; i++) {
            send_numbered(&pair.server, KEEL_SEND_RELIABLY, i, 900 * i);
        }
        step(&pair, 3);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(keel_connection_is_open(pair.client.connection), !has_failed);
        assert_true(has_failed || pair.client.next_reliable == 4);
        close_pair(&pair);
    }
}

static void a_connection_that_gets_no_memory_is_an_event(void **state)
{
    Pair pair = {.memory = *state, .outside = keel_memory_open(keel_system_allocator)};
    pair.network = keel_memory_network_create(pair.outside, 1);
    open_end(&pair, &pair.server, 4);
    open_end(&pair, &pair.client, 0);
    step_end(&pair.client, STEP);
    keel_memory_network_advance(pair.network, STEP);
    test_memory_fail_after(0);
    KeelSessionEvent event;
    assert_true(keel_session_next_event(pair.server.session, &event));
    assert_int_equal(event.kind, KEEL_SESSION_NO_MEMORY);
    assert_null(keel_session_next(pair.server.session, NULL));
    close_pair(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(reliable_messages_arrive_once_whole_and_in_order),
        MEMORY_TEST(small_messages_share_packets),
        MEMORY_TEST(an_unreliable_message_of_any_size_is_sent),
        MEMORY_TEST(a_message_beyond_the_limit_is_not_sent),
        MEMORY_TEST(the_budget_shares_out_the_bandwidth),
        MEMORY_TEST(a_backlog_stops_the_budget_and_then_the_connection),
        MEMORY_TEST(a_flood_of_messages_or_of_bytes_ends_the_connection),
        MEMORY_TEST(what_gathers_during_a_long_frame_is_no_flood),
        MEMORY_TEST(a_handshake_is_short_small_and_reliable),
        MEMORY_TEST(a_malformed_packet_ends_its_connection_only),
        MEMORY_TEST(a_long_reason_is_cut_between_characters),
        MEMORY_TEST(without_memory_the_stream_ends_and_has_no_gap),
        MEMORY_TEST(a_connection_that_gets_no_memory_is_an_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
