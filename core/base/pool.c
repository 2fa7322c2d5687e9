#include "core/base/pool.h"

#include <assert.h>
#include <string.h>

enum {
    PAGE_BYTES = 16 << 10,
    PAGE_HEADER_BYTES = 64,
    ARENA_PAGES = 32,
};

typedef struct Arena {
    KeelLink link;
    KeelList spare_pages;
    char *untouched; // the first page that was never used
    int used_pages;
} Arena;

// With room to align the pages.
static const size_t ARENA_BYTES = sizeof(Arena) + (size_t)(ARENA_PAGES + 1) * PAGE_BYTES;

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

// At a multiple of PAGE_BYTES, so that a block's address gives its page.
typedef struct Page {
    KeelLink link;
    Arena *arena;
    FreeBlock *freed;
    char *untouched; // the first block that was never used
    int block_size;
    int used_blocks;
    int capacity;
} Page;

static_assert(sizeof(Page) <= PAGE_HEADER_BYTES, "the blocks would overlap the header");

static bool is_small(size_t size)
{
    return size > 0 && size <= KEEL_POOL_LARGEST;
}

static size_t class_of(size_t size)
{
    return (size - 1) / KEEL_POOL_GRAIN;
}

static Page *page_of(void *address)
{
    return (Page *)(void *)((char *)address - (uintptr_t)address % PAGE_BYTES);
}

static void *ask_source(const KeelPool *pool, void *block, size_t old_size, size_t new_size)
{
    return pool->source.resize(pool->source.context, block, old_size, new_size);
}

static bool add_arena(KeelPool *pool)
{
    Arena *arena = ask_source(pool, NULL, 0, ARENA_BYTES);
    if (!arena) {
        return false;
    }
    *arena = (Arena){.untouched = (char *)page_of((char *)(arena + 1) + PAGE_BYTES)};
    keel_list_append(&pool->arenas, &arena->link);
    return true;
}

static void remove_arena(KeelPool *pool, Arena *arena)
{
    keel_list_remove(&arena->link);
    ask_source(pool, arena, ARENA_BYTES, 0);
}

static Page *take_page(Arena *arena)
{
    if (++arena->used_pages == ARENA_PAGES) {
        keel_list_remove(&arena->link);
    }
    KeelLink *spare = arena->spare_pages.last;
    if (spare) {
        keel_list_remove(spare);
        return KEEL_CONTAINER(spare, Page, link);
    }
    Page *page = page_of(arena->untouched);
    arena->untouched += PAGE_BYTES;
    return page;
}

__attribute__((noinline)) static bool add_page(KeelPool *pool, size_t class)
{
    if (!pool->arenas.first && !add_arena(pool)) {
        return false;
    }
    Arena *arena = KEEL_CONTAINER(pool->arenas.first, Arena, link);
    Page *page = take_page(arena);
    int block_size = (int)(class + 1) * KEEL_POOL_GRAIN;
    *page = (Page){
        .arena = arena,
        .untouched = (char *)page + PAGE_HEADER_BYTES,
        .block_size = block_size,
        .capacity = (PAGE_BYTES - PAGE_HEADER_BYTES) / block_size,
    };
    keel_list_append(&pool->pages[class], &page->link);
    return true;
}

// The last arena with room stays, so that a block which comes and goes does not take one each time.
__attribute__((noinline)) static void remove_page(KeelPool *pool, Page *page)
{
    Arena *arena = page->arena;
    keel_list_append(&arena->spare_pages, &page->link);
    if (arena->used_pages-- == ARENA_PAGES) {
        keel_list_append(&pool->arenas, &arena->link);
    }
    if (arena->used_pages == 0 && pool->arenas.count > 1) {
        remove_arena(pool, arena);
    }
}

static inline void *take_block(KeelPool *pool, size_t size)
{
    KeelList *pages = &pool->pages[class_of(size)];
    if (!pages->first && !add_page(pool, class_of(size))) {
        return NULL;
    }
    Page *page = KEEL_CONTAINER(pages->first, Page, link);
    void *block = page->freed;
    if (block) {
        page->freed = page->freed->next;
    } else {
        block = page->untouched;
        page->untouched += page->block_size;
    }
    if (++page->used_blocks == page->capacity) {
        keel_list_remove(&page->link);
    }
    return block;
}

static inline void give_block(KeelPool *pool, FreeBlock *block, size_t size)
{
    Page *page = page_of(block);
    block->next = page->freed;
    page->freed = block;
    if (page->used_blocks-- == page->capacity) {
        keel_list_append(&pool->pages[class_of(size)], &page->link);
    } else if (page->used_blocks == 0) {
        remove_page(pool, page);
    }
}

// To or from a small size.
__attribute__((noinline)) static void *move_block(KeelPool *pool, void *block, size_t old_size,
                                                  size_t new_size)
{
    if (class_of(old_size) == class_of(new_size)) {
        return block;
    }
    void *moved =
        is_small(new_size) ? take_block(pool, new_size) : ask_source(pool, NULL, 0, new_size);
    if (!moved) {
        return NULL;
    }
    memcpy(moved, block, old_size < new_size ? old_size : new_size);
    if (is_small(old_size)) {
        give_block(pool, block, old_size);
    } else {
        ask_source(pool, block, old_size, 0);
    }
    return moved;
}

void *keel_pool_resize(KeelPool *pool, void *block, size_t old_size, size_t new_size)
{
    if (!block) {
        return is_small(new_size) ? take_block(pool, new_size)
                                  : ask_source(pool, NULL, 0, new_size);
    }
    if (new_size == 0 && is_small(old_size)) {
        give_block(pool, block, old_size);
        return NULL;
    }
    if (is_small(old_size) || is_small(new_size)) {
        return move_block(pool, block, old_size, new_size);
    }
    return ask_source(pool, block, old_size, new_size);
}

void keel_pool_free(KeelPool *pool)
{
    while (pool->arenas.first) {
        Arena *arena = KEEL_CONTAINER(pool->arenas.first, Arena, link);
        assert(arena->used_pages == 0);
        remove_arena(pool, arena);
    }
}
