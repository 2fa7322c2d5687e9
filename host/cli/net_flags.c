#include "host/cli/net_flags.h"

#include "bindings/net/network.h"

#include <stdlib.h>

KeelStatus net_flags_check(const NetFlags *flags, KeelError *error)
{
    if (flags->listen_address && flags->connect_address) {
        return keel_fail(error, KEEL_INVALID, "give --listen or --connect, not both");
    }
    if (flags->password && !flags->listen_address && !flags->connect_address) {
        return keel_fail(error, KEEL_INVALID, "--password needs --listen or --connect");
    }
    if (flags->player_name && !flags->connect_address) {
        return keel_fail(error, KEEL_INVALID, "--player-name needs --connect");
    }
    if (flags->max_players != 0 && !flags->listen_address) {
        return keel_fail(error, KEEL_INVALID, "--max-players needs --listen");
    }
    return KEEL_OK;
}

// Other users of a machine can read a command line, but not an environment.
static const char *password_of(const NetFlags *flags)
{
    return flags->password ? flags->password : getenv("KEEL_PASSWORD");
}

bool net_flags_apply(const NetFlags *flags, bool is_headless, Runtime *runtime)
{
    KeelError error;
    KeelStatus status = KEEL_OK;
    if (flags->listen_address) {
        NetListenOptions options = {
            .address = flags->listen_address,
            .password = password_of(flags),
            .max_players = (size_t)flags->max_players,
            .is_dedicated = is_headless,
        };
        status = net_listen(runtime, &options, &error);
        if (status == KEEL_OK) {
            runtime_log(runtime, KEEL_LOG_INFO, "listening on %s", net_address(runtime));
        }
    } else if (flags->connect_address) {
        NetConnectOptions options = {
            .address = flags->connect_address,
            .password = password_of(flags),
            .name = flags->player_name,
            .quits_if_refused = true,
        };
        status = net_connect(runtime, &options, &error);
    }
    if (status != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "%s", error.message);
    }
    return status == KEEL_OK;
}
