#include "core/save/draft.h"
#include "core/save/snapshot_values.h"
#include "core/value/describe.h"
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

static void put_ids(KeelDraft *list, const KeelCapture *capture, const KeelActorIds *actors)
{
    for (size_t i = 0; actors && i < actors->count; i++) {
        int64_t id = keel_capture_id(capture, actors->items[i]);
        keel_draft_put(list, NULL, id == 0 ? (KeelValue){0} : keel_integer(id));
    }
}

KeelStatus keel_snapshot_take(KeelStage stage, const KeelActorIds *actors, KeelValue *snapshot,
                              KeelError *error)
{
    KeelCapture *capture = NULL;
    KeelDraft list = {.memory = stage.memory, .error = error};
    KeelDraft given = list;
    list.status = keel_capture_open(stage, actors, &capture, error);
    if (list.status == KEEL_OK) {
        put_records(&list, capture);
    }
    if (list.status == KEEL_OK) {
        put_ids(&given, capture, actors);
    }
    keel_capture_close(capture);
    KeelDraft draft = {.memory = stage.memory, .error = error};
    keel_draft_put(&draft, "format", keel_integer(KEEL_SNAPSHOT_FORMAT));
    keel_draft_put_draft(&draft, "actors", &list);
    keel_draft_put_draft(&draft, "given", &given);
    if (draft.status == KEEL_TOO_LARGE && error) {
        keel_error_set(error, "%s; take fewer actors, or hold less in them", error->message);
    }
    return keel_draft_finish(&draft, snapshot);
}

static bool is_list_or_nil(KeelValue value)
{
    return value.type == KEEL_NIL || (value.type == KEEL_TABLE && keel_table_is_list(value.node));
}

static KeelStatus check_snapshot(KeelValue snapshot, KeelError *error)
{
    KeelValue format = keel_value_to_integer(keel_named(snapshot, "format"));
    if (format.type != KEEL_INTEGER || format.integer < 1) {
        return keel_fail(error, KEEL_DAMAGED, "it has no format; pass what world.snapshot gave");
    }
    if (format.integer > KEEL_SNAPSHOT_FORMAT) {
        return keel_fail(error, KEEL_REFUSED,
                         "it has format %" PRId64 ", and this Keel reads up to %d; use a newer one",
                         format.integer, KEEL_SNAPSHOT_FORMAT);
    }
    if (!is_list_or_nil(keel_named(snapshot, "actors")) ||
        !is_list_or_nil(keel_named(snapshot, "given"))) {
        return keel_fail(error, KEEL_DAMAGED, "actors and given must be lists");
    }
    return KEEL_OK;
}

static KeelStatus find_given(KeelStage stage, KeelRestore *restore, KeelValue ids, KeelValue *given,
                             KeelError *error)
{
    KeelDraft list = {.memory = stage.memory, .error = error};
    if (keel_table_new(stage.memory, &list.table) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelPair pair;
    size_t cursor = 0;
    while (list.status == KEEL_OK && keel_next_pair(ids, &cursor, &pair)) {
        KeelValue id = keel_value_to_integer(pair.value);
        KeelActorId actor = id.type == KEEL_INTEGER ? keel_restore_actor(restore, id.integer) : 0;
        if (actor == 0) {
            list.status = keel_fail(error, KEEL_DAMAGED, "given holds %s, which is no actor's id",
                                    keel_value_brief(id).text);
        }
        keel_draft_put(&list, NULL, keel_reference(actor));
    }
    return keel_draft_finish(&list, given);
}

KeelStatus keel_snapshot_build(KeelStage stage, KeelValue snapshot, KeelRestore **restore,
                               KeelValue *given, KeelError *error)
{
    *restore = NULL;
    KeelStatus status = check_snapshot(snapshot, error);
    if (status == KEEL_OK) {
        status = keel_restore_open(stage, restore, error);
    }
    KeelValue list = keel_named(snapshot, "actors");
    KeelPair pair;
    size_t cursor = 0;
    while (status == KEEL_OK && keel_next_pair(list, &cursor, &pair)) {
        status = keel_restore_add(*restore, pair.value, error);
    }
    if (status == KEEL_OK) {
        status = keel_restore_build(*restore, error);
    }
    if (status == KEEL_OK) {
        status = find_given(stage, *restore, keel_named(snapshot, "given"), given, error);
    }
    if (status != KEEL_OK) {
        keel_restore_close(*restore);
        *restore = NULL;
    }
    return status;
}
