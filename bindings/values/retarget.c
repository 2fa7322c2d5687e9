#include "bindings/values/retarget.h"

#include "bindings/values/view_object.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

typedef struct Move {
    KeelValue from;
    KeelValue to;
} Move;

// What stands in `node` where `pair` stands in the node that it replaces, or nil.
static KeelValue counterpart(KeelValue node, KeelPair pair)
{
    if (node.type == KEEL_TABLE) {
        return keel_table_get(node.node, pair.key);
    }
    if (node.type == KEEL_SET) {
        return keel_set_find(node.node, keel_schema_name(keel_struct_schema(pair.value.node)));
    }
    size_t field = 0;
    const KeelString *name = pair.key.string;
    KeelStatus status = keel_schema_find_field(keel_struct_schema(node.node), name->bytes,
                                               name->size, &field, NULL);
    return status == KEEL_OK ? keel_struct_get(node.node, field) : (KeelValue){0};
}

static void move_views(lua_State *L, KeelValue from, KeelValue to)
{
    if (from.type != to.type) {
        return;
    }
    view_move(L, from, to);
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(from.node, &cursor, &pair);) {
        if (keel_is_node(pair.value)) {
            move_views(L, pair.value, counterpart(to, pair));
        }
    }
}

static void move_in_state(lua_State *L, void *context)
{
    const Move *move = context;
    move_views(L, move->from, move->to);
}

void views_retarget(Vm *vm, KeelValue from, KeelValue to)
{
    if (vm->main) {
        vm_call(vm, move_in_state, &(Move){from, to});
    }
}
