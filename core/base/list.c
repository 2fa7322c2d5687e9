#include "core/base/list.h"

void keel_list_append(KeelList *list, KeelLink *link)
{
    keel_list_remove(link);
    *link = (KeelLink){.previous = list->last, .list = list};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

void keel_list_remove(KeelLink *link)
{
    KeelList *list = link->list;
    if (!list) {
        return;
    }
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
    *link = (KeelLink){0};
}

void keel_list_replace(KeelLink *old, KeelLink *link)
{
    *link = *old;
    *old = (KeelLink){0};
    *(link->previous ? &link->previous->next : &link->list->first) = link;
    *(link->next ? &link->next->previous : &link->list->last) = link;
}

void keel_list_move_all(KeelList *from, KeelList *to)
{
    while (from->first) {
        keel_list_append(to, from->first);
    }
}
