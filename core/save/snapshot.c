#include "core/save/snapshot_values.h"
#include "core/value/table.h"

#include <inttypes.h>

static void put_records(KeelDraft *list, KeelCapture *capture)
{
    for (size_t i = 0; i < keel_capture_count(capture) && list->status == KEEL_OK; i++) {
        KeelValue record = {0};
        list->status = keel_capture_record(capture, i, &record, list->error);
        keel_draft_put(list, NULL, record);
    }
}

KeelStatus keel_snapshot_take(KeelStage stage, const KeelActorIds *actors, KeelValue *snapshot,
                              KeelError *error)
{
    KeelCapture *capture = NULL;
    KeelDraft list = {.memory = stage.memory, .error = error};
    list.status = keel_capture_open(stage, actors, &capture, error);
    if (list.status == KEEL_OK) {
        put_records(&list, capture);
    }
    keel_capture_close(capture);
    KeelDraft draft = {.memory = stage.memory, .error = error};
    keel_draft_put(&draft, "format", keel_integer(KEEL_SNAPSHOT_FORMAT));
    keel_draft_put_draft(&draft, "actors", &list);
    return keel_draft_finish(&draft, snapshot);
}

static KeelStatus check_snapshot(KeelValue snapshot, KeelError *error)
{
    KeelValue format = keel_value_to_integer(keel_member(snapshot, "format"));
    if (format.type != KEEL_INTEGER || format.integer < 1) {
        return keel_fail(error, KEEL_DAMAGED, "it has no format; pass what world.snapshot gave");
    }
    if (format.integer > KEEL_SNAPSHOT_FORMAT) {
        return keel_fail(error, KEEL_REFUSED,
                         "it has format %" PRId64 ", and this Keel reads up to %d; use a newer one",
                         format.integer, KEEL_SNAPSHOT_FORMAT);
    }
    KeelValue list = keel_member(snapshot, "actors");
    if (list.type != KEEL_NIL && (list.type != KEEL_TABLE || !keel_table_is_list(list.node))) {
        return keel_fail(error, KEEL_DAMAGED, "actors must be a list");
    }
    return KEEL_OK;
}

KeelStatus keel_snapshot_build(KeelStage stage, KeelValue snapshot, KeelRestore **restore,
                               KeelError *error)
{
    *restore = NULL;
    KeelStatus status = check_snapshot(snapshot, error);
    if (status == KEEL_OK) {
        status = keel_restore_open(stage, restore, error);
    }
    KeelValue list = keel_member(snapshot, "actors");
    KeelPair pair;
    size_t cursor = 0;
    while (status == KEEL_OK && list.type == KEEL_TABLE &&
           keel_table_next(list.node, &cursor, &pair)) {
        status = keel_restore_add(*restore, pair.value, error);
    }
    if (status == KEEL_OK) {
        status = keel_restore_build(*restore, error);
    }
    if (status != KEEL_OK) {
        keel_restore_close(*restore);
        *restore = NULL;
    }
    return status;
}
