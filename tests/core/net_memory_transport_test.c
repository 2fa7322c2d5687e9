#include "core/base/hash.h"
#include "core/net/memory_transport.h"
#include "tests/core/support/test.h"

#include <string.h>

typedef struct End {
    KeelMemoryMachine *machine;
    KeelTransport transport;
    KeelEndpoint *endpoint;
    KeelPeer peer;
} End;

typedef struct Pair {
    KeelMemoryNetwork *network;
    End server;
    End client;
} Pair;

static End add_end(KeelMemoryNetwork *network)
{
    KeelMemoryMachine *machine = keel_memory_network_add_machine(network);
    return (End){.machine = machine, .transport = keel_memory_machine_transport(machine)};
}

static KeelStatus listen_at(End *end, const char *address)
{
    return end->transport.listen(end->transport.context, address, 1, &end->endpoint, NULL);
}

static KeelStatus connect_to(End *end, const char *address)
{
    return end->transport.connect(end->transport.context, address, &end->endpoint, NULL);
}

static KeelStatus send_number(const End *end, KeelDelivery delivery, int number)
{
    return end->transport.send(end->endpoint, end->peer, delivery, &number, sizeof number);
}

static int number_of(KeelPeerEvent event)
{
    int number;
    assert_int_equal(event.size, sizeof number);
    memcpy(&number, event.bytes, sizeof number);
    return number;
}

static KeelPeerEvent expect(const End *end, KeelPeerEventKind kind)
{
    KeelPeerEvent event;
    assert_true(end->transport.next_event(end->endpoint, &event));
    assert_int_equal(event.kind, kind);
    return event;
}

static void expect_nothing(const End *end)
{
    KeelPeerEvent event;
    assert_false(end->transport.next_event(end->endpoint, &event));
}

static Pair open_pair(KeelMemory *memory, uint64_t seed, KeelLinkQuality quality)
{
    Pair pair = {.network = keel_memory_network_create(memory, seed)};
    pair.server = add_end(pair.network);
    pair.client = add_end(pair.network);
    assert_int_equal(listen_at(&pair.server, "0"), KEEL_OK);
    const char *address = pair.server.transport.address(pair.server.endpoint);
    assert_int_equal(connect_to(&pair.client, address), KEEL_OK);
    pair.server.peer = expect(&pair.server, KEEL_PEER_CONNECTED).peer;
    pair.client.peer = expect(&pair.client, KEEL_PEER_CONNECTED).peer;
    keel_memory_machine_set_quality(pair.client.machine, quality);
    return pair;
}

static void a_packet_takes_the_latency_and_is_backlog_until_then(void **state)
{
    Pair pair = open_pair(*state, 1, (KeelLinkQuality){.latency = 0.25});
    const End *server = &pair.server;
    assert_int_equal(send_number(server, KEEL_RELIABLE, 7), KEEL_OK);
    keel_memory_network_advance(pair.network, 0.249);
    expect_nothing(&pair.client);
    KeelPeerStatus status = server->transport.status(server->endpoint, server->peer);
    assert_int_equal(status.backlog, sizeof(int));
    assert_true(status.round_trip == 0.5);

    keel_memory_network_advance(pair.network, 0.001);
    assert_int_equal(number_of(expect(&pair.client, KEEL_PEER_PACKET)), 7);
    assert_int_equal(server->transport.status(server->endpoint, server->peer).backlog, 0);
    keel_memory_network_destroy(pair.network);
}

enum { PACKETS = 1000 };

// Returns a hash of what arrived when.
static uint64_t play_on_a_bad_link(KeelMemory *memory, uint64_t seed)
{
    Pair pair = open_pair(memory, seed, (KeelLinkQuality){0.15, 0.05, 0.3});
    bool seen[PACKETS] = {0};
    int reliable = 0;
    int unreliable = 0;
    int overtaken = 0;
    int newest = 0;
    uint64_t history = 0;
    for (int frame = 0; frame < 2 * PACKETS; frame++) {
        if (frame < PACKETS) {
            assert_int_equal(send_number(&pair.server, KEEL_RELIABLE, frame), KEEL_OK);
            assert_int_equal(send_number(&pair.server, KEEL_UNRELIABLE, frame), KEEL_OK);
        }
        keel_memory_network_advance(pair.network, 0.01);
        for (KeelPeerEvent event; pair.client.transport.next_event(pair.client.endpoint, &event);) {
            int number = number_of(event);
            assert_true(frame - number >= 14);
            history = keel_hash_integer(history + (uint64_t)(frame * PACKETS + number));
            if (event.delivery == KEEL_RELIABLE) {
                assert_int_equal(number, reliable++);
                continue;
            }
            assert_false(seen[number]);
            seen[number] = true;
            unreliable++;
            overtaken += number < newest;
            newest = number > newest ? number : newest;
        }
    }
    assert_int_equal(reliable, PACKETS);
    assert_in_range(unreliable, 630, 770);
    assert_true(overtaken > 50);
    keel_memory_network_destroy(pair.network);
    return history;
}

static void a_bad_link_keeps_its_promises_and_follows_its_seed(void **state)
{
    uint64_t previous = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t history = play_on_a_bad_link(*state, seed);
        assert_true(history == play_on_a_bad_link(*state, seed));
        assert_true(history != previous);
        previous = history;
    }
}

static void last_words_arrive_before_the_end(void **state)
{
    Pair pair = open_pair(*state, 1, (KeelLinkQuality){0.1, 0.1, 1});
    assert_int_equal(send_number(&pair.server, KEEL_RELIABLE, 1), KEEL_OK);
    assert_int_equal(send_number(&pair.client, KEEL_RELIABLE, 2), KEEL_OK);
    pair.server.transport.disconnect(pair.server.endpoint, pair.server.peer);
    assert_int_equal(send_number(&pair.server, KEEL_RELIABLE, 3), KEEL_OK);
    keel_memory_network_advance(pair.network, 60);
    assert_int_equal(number_of(expect(&pair.client, KEEL_PEER_PACKET)), 1);
    assert_int_equal(expect(&pair.client, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_CLOSED);
    expect_nothing(&pair.client);
    expect_nothing(&pair.server);
    keel_memory_network_destroy(pair.network);
}

static void a_cut_loses_what_is_on_its_way(void **state)
{
    Pair pair = open_pair(*state, 1, (KeelLinkQuality){0});
    assert_int_equal(send_number(&pair.server, KEEL_RELIABLE, 1), KEEL_OK);
    keel_memory_machine_cut(pair.client.machine);
    assert_int_equal(expect(&pair.client, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_TIMED_OUT);
    assert_int_equal(expect(&pair.server, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_TIMED_OUT);

    assert_int_equal(connect_to(&pair.client, "49152"), KEEL_OK);
    assert_true(expect(&pair.server, KEEL_PEER_CONNECTED).peer != pair.server.peer);
    keel_memory_network_destroy(pair.network);
}

static void an_absent_or_full_server_gives_no_answer(void **state)
{
    Pair pair = open_pair(*state, 1, (KeelLinkQuality){0});
    End other = add_end(pair.network);
    assert_int_equal(connect_to(&other, "1"), KEEL_OK);
    assert_int_equal(expect(&other, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_TIMED_OUT);
    assert_int_equal(connect_to(&other, "49152"), KEEL_OK);
    assert_int_equal(expect(&other, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_TIMED_OUT);

    assert_int_equal(listen_at(&other, "49152"), KEEL_IO_ERROR);
    pair.server.transport.close(pair.server.endpoint);
    assert_int_equal(listen_at(&other, "49152"), KEEL_OK);
    keel_memory_network_destroy(pair.network);
}

static void packets_and_what_is_unread_have_limits(void **state)
{
    static const char bytes[KEEL_MAX_RELIABLE_PACKET + 1];
    Pair pair = open_pair(*state, 1, (KeelLinkQuality){0});
    KeelTransport transport = pair.client.transport;
    KeelEndpoint *client = pair.client.endpoint;
    KeelPeer peer = pair.client.peer;
    assert_int_equal(transport.send(client, peer, KEEL_RELIABLE, bytes, sizeof bytes),
                     KEEL_TOO_LARGE);
    assert_int_equal(
        transport.send(client, peer, KEEL_UNRELIABLE, bytes, KEEL_MAX_UNRELIABLE_PACKET + 1),
        KEEL_TOO_LARGE);
    for (int i = 0; i <= KEEL_MAX_UNREAD_BYTES / KEEL_MAX_RELIABLE_PACKET; i++) {
        assert_int_equal(transport.send(client, peer, KEEL_RELIABLE, bytes, sizeof bytes - 1),
                         KEEL_OK);
    }
    assert_int_equal(expect(&pair.server, KEEL_PEER_DISCONNECTED).ending, KEEL_PEER_OVERFLOWED);
    keel_memory_network_destroy(pair.network);
}

static void every_allocation_may_fail(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        KeelMemoryNetwork *network = keel_memory_network_create(*state, 1);
        End server = add_end(network);
        End client = add_end(network);
        test_memory_fail_after(count);
        KeelStatus status = listen_at(&server, "1");
        status = status == KEEL_OK ? connect_to(&client, "1") : status;
        if (status == KEEL_OK) {
            client.peer = expect(&client, KEEL_PEER_CONNECTED).peer;
            status = send_number(&client, KEEL_RELIABLE, 1);
        }
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(status, has_failed ? KEEL_NO_MEMORY : KEEL_OK);
        keel_memory_network_destroy(network);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(a_packet_takes_the_latency_and_is_backlog_until_then),
        MEMORY_TEST(a_bad_link_keeps_its_promises_and_follows_its_seed),
        MEMORY_TEST(last_words_arrive_before_the_end),
        MEMORY_TEST(a_cut_loses_what_is_on_its_way),
        MEMORY_TEST(an_absent_or_full_server_gives_no_answer),
        MEMORY_TEST(packets_and_what_is_unread_have_limits),
        MEMORY_TEST(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
