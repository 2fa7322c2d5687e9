// A doubly linked list whose links live inside the items, so that adding cannot fail and removal
// takes constant time. Zeroed is empty. Neither a list nor an item may move while linked.
#pragma once

#include <stddef.h>

// The struct of `Type` whose `member` is at `pointer`.
#define KEEL_CONTAINER(pointer, Type, member)                                                      \
    ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))

typedef struct KeelLink {
    struct KeelLink *previous;
    struct KeelLink *next;
    struct KeelList *list; // NULL while in none
} KeelLink;

typedef struct KeelList {
    KeelLink *first;
    KeelLink *last;
    size_t count;
} KeelList;

// Moves the link to the end of the list, out of any list that it was in.
void keel_list_append(KeelList *list, KeelLink *link);

// Moves every link of `from` to the end of another list, in order.
void keel_list_move_all(KeelList *from, KeelList *to);

// Harmless on a link that is in no list.
void keel_list_remove(KeelLink *link);

// Puts a link that is in no list in the place of `old`, which is in one.
void keel_list_replace(KeelLink *old, KeelLink *link);
