#include "core/net/routing.h"

KeelRoute keel_route_call(KeelCallTarget target, bool is_on_client, bool is_owned_by_client)
{
    if (is_on_client) {
        if (target != KEEL_CALL_SERVER) {
            return KEEL_ROUTE_HERE;
        }
        return is_owned_by_client ? KEEL_ROUTE_SERVER : KEEL_ROUTE_DROPPED;
    }
    if (target == KEEL_CALL_MULTICAST) {
        return KEEL_ROUTE_EVERYWHERE;
    }
    return target == KEEL_CALL_CLIENT && is_owned_by_client ? KEEL_ROUTE_OWNER : KEEL_ROUTE_HERE;
}
