#include "bindings/values/view_write.h"

#include "bindings/values/from_lua.h"
#include "bindings/values/view_object.h"
#include "bindings/vm/arguments.h"
#include "core/value/struct.h"

static void refuse_if_replicated(lua_State *L, const KeelNode *node, size_t field)
{
    const KeelField *guarded = keel_node_guarded_field(node, field);
    if (guarded) {
        raise_error(L,
                    "cannot change '%s' on a client, because it is replicated; change it on the "
                    "server, for example in an rpc",
                    keel_field_name(guarded));
    }
}

ViewWrite view_write_begin(lua_State *L, KeelNode *node, size_t field)
{
    vm_refuse_finalizer(L);
    const KeelOwner *owner = keel_node_owner(node);
    if (owner && owner->is_replica) {
        refuse_if_replicated(L, node, field);
    }
    const ViewHooks *hooks = owner ? owner->hooks : NULL;
    if (hooks && hooks->before_write) {
        hooks->before_write(L, owner->context);
    }
    return (ViewWrite){.node = node, .owner = hooks ? owner : NULL};
}

static KeelStatus read_copy(lua_State *L, ViewWrite *write, int index, KeelValue key,
                            KeelError *error)
{
    Offence offence;
    KeelStatus status = value_from_lua(L, index, &write->value, &offence);
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    if (status != KEEL_OK) {
        keel_value_path_prepend(&offence.path, key);
        KeelBrief root = keel_value_path_complete(&offence.path, write->node);
        offence_describe(&offence, status, root.text, error);
        return status;
    }
    write->size = keel_value_size(write->value);
    return KEEL_OK;
}

KeelStatus view_write_read(lua_State *L, ViewWrite *write, int index, KeelValue key,
                           KeelError *error)
{
    if (scalar_from_lua(L, index, &write->value)) {
        return KEEL_OK;
    }
    KeelValue shown = to_view(L, index);
    if (shown.type == KEEL_NIL) {
        return read_copy(L, write, index, key, error);
    }
    // The core decides whether this is a move or a copy.
    write->value = keel_value_retain(shown);
    write->size = keel_node_is_from(shown.node, write->node) ? 0 : keel_value_size(shown);
    return KEEL_OK;
}

void view_write_end(lua_State *L, const ViewWrite *write, KeelStatus status, const KeelError *error)
{
    check_result(L, status, error);
    const ViewHooks *hooks = write->owner ? write->owner->hooks : NULL;
    if (hooks && hooks->after_write) {
        hooks->after_write(L, write->owner->context);
    }
    // What is stored now may be replaced later, while a view holds on to it.
    pace_collector(L, write->size);
}
