#include "core/net/late_references.h"

static void forget(KeelLateValues *values, KeelLateValue *value)
{
    for (size_t i = 0; i < value->wait_count; i++) {
        const KeelList *waits = value->waits[i].link.list;
        keel_list_remove(&value->waits[i].link);
        if (waits->count == 0) {
            keel_free(keel_map_remove_id(&values->by_id, value->waits[i].id));
        }
    }
    keel_list_remove(&value->in_holder);
    keel_list_remove(&value->in_due);
    keel_value_release(value->place.field);
    keel_free(value->bytes);
    keel_free(value);
}

static bool wait_for(KeelLateValues *values, KeelLateValue *value, KeelNetId id)
{
    KeelList *waits = keel_map_get_id(&values->by_id, id);
    if (!waits) {
        waits = keel_map_allocate_id(values->memory, &values->by_id, id, sizeof *waits);
        if (!waits) {
            return false;
        }
    }
    struct KeelWait *wait = &value->waits[value->wait_count++];
    *wait = (struct KeelWait){.id = id, .value = value};
    keel_list_append(waits, &wait->link);
    return true;
}

KeelLateValue *keel_late_values_keep(KeelLateValues *values, KeelList *holder, KeelValuePlace place,
                                     KeelReader bytes, const KeelNetIdList *ids)
{
    KeelLateValue *value =
        keel_allocate(values->memory, sizeof *value + ids->count * sizeof *value->waits);
    if (!value) {
        return NULL;
    }
    value->place = place;
    keel_value_retain(place.field);
    value->bytes = keel_copy_bytes(values->memory, bytes.bytes, bytes.size);
    value->size = bytes.size;
    keel_list_append(holder, &value->in_holder);
    bool is_kept = value->bytes != NULL;
    for (size_t i = 0; is_kept && i < ids->count; i++) {
        is_kept = wait_for(values, value, ids->items[i]);
    }
    if (!is_kept) {
        forget(values, value);
        return NULL;
    }
    return value;
}

void keel_late_values_forget(KeelLateValues *values, KeelList *holder, KeelValuePlace place)
{
    for (KeelLink *link = holder->first; link; link = link->next) {
        KeelLateValue *value = KEEL_CONTAINER(link, KeelLateValue, in_holder);
        if (value->place.component == place.component && value->place.property == place.property &&
            keel_value_equal(value->place.field, place.field)) {
            forget(values, value);
            return;
        }
    }
}

void keel_late_values_forget_component(KeelLateValues *values, KeelList *holder,
                                       KeelHandle component)
{
    for (KeelLink *link = holder->first, *next; link; link = next) {
        next = link->next;
        KeelLateValue *value = KEEL_CONTAINER(link, KeelLateValue, in_holder);
        if (value->place.component == component) {
            forget(values, value);
        }
    }
}

void keel_late_values_forget_all(KeelLateValues *values, KeelList *holder)
{
    for (KeelLink *link = holder->first, *next; link; link = next) {
        next = link->next;
        forget(values, KEEL_CONTAINER(link, KeelLateValue, in_holder));
    }
}

void keel_late_values_arrive(KeelLateValues *values, KeelNetId id)
{
    const KeelList *waits = keel_map_get_id(&values->by_id, id);
    for (KeelLink *link = waits ? waits->first : NULL; link; link = link->next) {
        keel_list_append(&values->due, &KEEL_CONTAINER(link, struct KeelWait, link)->value->in_due);
    }
}

void keel_late_values_free(KeelLateValues *values)
{
    keel_map_free(&values->by_id);
}
