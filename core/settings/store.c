#include "core/settings/store.h"

#include "core/base/hash.h"
#include "core/base/ini_edit.h"
#include "core/value/table.h"

static KeelStatus read_bytes(const KeelStore *store, KeelBuffer *bytes, KeelError *error)
{
    if (store->archive) {
        return keel_files_read(store->archive, store->archived, KEEL_STORE_LIMIT, bytes, error);
    }
    if (!store->path) {
        return KEEL_OK;
    }
    const KeelFileSystem *files = &store->platform->files;
    KeelStatus status = files->read(files->context, store->path, KEEL_STORE_LIMIT, bytes, error);
    return status == KEEL_NOT_FOUND ? KEEL_OK : status;
}

// Without the memory to tell, it says that they differ.
static bool differs(const KeelStore *store, const KeelBuffer *bytes)
{
    KeelBuffer known = {.memory = store->memory};
    keel_ini_write(&store->ini, &known);
    bool is_same = !known.failed && known.size == bytes->size &&
                   memcmp(keel_buffer_text(&known), keel_buffer_text(bytes), known.size) == 0;
    keel_buffer_free(&known);
    return !is_same;
}

static KeelStatus read_ini(KeelStore *store, KeelBuffer *bytes, KeelIni *ini, KeelError *error)
{
    KeelStatus status = read_bytes(store, bytes, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelError cause;
    status = keel_ini_parse(store->memory, keel_buffer_text(bytes), bytes->size, ini, &cause);
    if (status != KEEL_OK) {
        return keel_fail(error, status, "%s: %s", store->path, cause.message);
    }
    store->has_news |= store->path && differs(store, bytes);
    return KEEL_OK;
}

KeelStatus keel_store_read(KeelStore *store, KeelError *error)
{
    KeelBuffer bytes = {.memory = store->memory};
    KeelIni ini = {0};
    KeelStatus status = read_ini(store, &bytes, &ini, error);
    if (status == KEEL_OK) {
        keel_ini_free(&store->ini);
        store->ini = ini;
    }
    keel_buffer_free(&bytes);
    return status;
}

static KeelValue hash_of(KeelStoreEdit edit)
{
    uint64_t section = keel_hash_bytes(edit.section.string->bytes, edit.section.string->size);
    uint64_t key = keel_hash_bytes(edit.key.string->bytes, edit.key.string->size);
    return keel_integer((int64_t)(keel_hash_integer(section) ^ key));
}

// No edit of that key comes before this index.
static size_t earliest_place(const KeelStore *store, KeelStoreEdit like)
{
    if (store->placed == 0) {
        return 0;
    }
    KeelValue place = keel_table_get(store->places.node, hash_of(like));
    return place.type == KEEL_INTEGER ? (size_t)place.integer : store->placed;
}

// Where two edits share a hash, the first keeps it.
static bool place_edits(KeelStore *store)
{
    if (store->places.type == KEEL_NIL &&
        keel_table_new(store->memory, &store->places) != KEEL_OK) {
        return false;
    }
    for (; store->placed < store->edits.count; store->placed++) {
        KeelStoreEdit edit = store->edits.items[store->placed];
        KeelValue place = keel_integer((int64_t)earliest_place(store, edit));
        if (keel_table_set(store->places.node, hash_of(edit), place, NULL) != KEEL_OK) {
            return false;
        }
    }
    return true;
}

KeelStoreEdit *keel_store_find_edit(const KeelStore *store, KeelStoreEdit like)
{
    for (size_t i = earliest_place(store, like); i < store->edits.count; i++) {
        KeelStoreEdit *edit = &store->edits.items[i];
        if (keel_value_equal(edit->key, like.key) &&
            keel_value_equal(edit->section, like.section)) {
            return edit;
        }
    }
    return NULL;
}

static void release_edit(KeelStoreEdit edit)
{
    keel_value_release(edit.section);
    keel_value_release(edit.key);
    keel_value_release(edit.text);
}

bool keel_store_reserve(KeelStore *store)
{
    return place_edits(store) &&
           keel_array_reserve(store->memory, &store->edits, store->edits.count + 1);
}

void keel_store_edit(KeelStore *store, KeelStoreEdit edit)
{
    KeelStoreEdit *place = keel_store_find_edit(store, edit);
    if (place) {
        release_edit(*place);
    } else {
        place = &store->edits.items[store->edits.count++];
    }
    place->section = keel_value_retain(edit.section);
    place->key = keel_value_retain(edit.key);
    place->text = keel_value_retain(edit.text);
}

static bool has_unsaved(const KeelStore *store)
{
    return store->path && !store->archive && store->edits.count > 0;
}

static bool must_wait(KeelStoreEdit edit, const KeelStore *below)
{
    return edit.text.type == KEEL_NIL && below && has_unsaved(below) &&
           keel_store_find_edit(below, edit);
}

static KeelIniEdit ini_edit_of(KeelStoreEdit edit)
{
    const KeelString *text = edit.text.type == KEEL_NIL ? NULL : edit.text.string;
    return (KeelIniEdit){edit.section.string->bytes, edit.key.string->bytes,
                         text ? text->bytes : NULL, text ? text->size : 0};
}

static KeelStatus apply_edits(const KeelStore *store, const KeelStore *below, KeelIni *ini,
                              KeelError *error)
{
    KeelIniEdit *edits = keel_allocate(store->memory, store->edits.count * sizeof *edits);
    if (!edits) {
        return keel_fail_memory(error);
    }
    size_t count = 0;
    for (size_t i = 0; i < store->edits.count; i++) {
        if (!must_wait(store->edits.items[i], below)) {
            edits[count++] = ini_edit_of(store->edits.items[i]);
        }
    }
    KeelStatus status = keel_ini_edit(ini, edits, count);
    keel_free(edits);
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus write_if_changed(const KeelStore *store, const KeelIni *ini,
                                   const KeelBuffer *old, KeelError *error)
{
    const KeelFileSystem *files = &store->platform->files;
    KeelBuffer bytes = {.memory = store->memory};
    keel_ini_write(ini, &bytes);
    const char *text = keel_buffer_text(&bytes);
    KeelStatus status = KEEL_OK;
    if (bytes.failed) {
        status = keel_fail_memory(error);
    } else if (bytes.size > KEEL_STORE_LIMIT) {
        status = keel_fail(error, KEEL_TOO_LARGE, "%s: would be larger than %d MiB", store->path,
                           KEEL_STORE_LIMIT >> 20);
    } else if (bytes.size != old->size || memcmp(text, keel_buffer_text(old), old->size) != 0) {
        status = files->replace(files->context, store->path, text, bytes.size, error);
    }
    keel_buffer_free(&bytes);
    return status;
}

static void forget_saved_edits(KeelStore *store, const KeelStore *below)
{
    size_t kept = 0;
    for (size_t i = 0; i < store->edits.count; i++) {
        if (must_wait(store->edits.items[i], below)) {
            store->edits.items[kept++] = store->edits.items[i];
        } else {
            release_edit(store->edits.items[i]);
        }
    }
    store->edits.count = kept;
    keel_value_release(store->places);
    store->places = (KeelValue){0};
    store->placed = 0;
}

KeelStatus keel_store_save(KeelStore *store, const KeelStore *below, KeelError *error)
{
    if (!has_unsaved(store)) {
        return KEEL_OK;
    }
    KeelBuffer old = {.memory = store->memory};
    KeelIni ini = {0};
    KeelStatus status = read_ini(store, &old, &ini, error);
    if (status == KEEL_OK) {
        status = apply_edits(store, below, &ini, error);
    }
    if (status == KEEL_OK) {
        status = write_if_changed(store, &ini, &old, error);
    }
    keel_buffer_free(&old);
    if (status != KEEL_OK) {
        keel_ini_free(&ini);
        return status;
    }
    forget_saved_edits(store, below);
    keel_ini_free(&store->ini);
    store->ini = ini;
    return KEEL_OK;
}

void keel_store_free(KeelStore *store)
{
    forget_saved_edits(store, NULL);
    keel_array_free(&store->edits);
    keel_ini_free(&store->ini);
    keel_free(store->path);
    store->path = NULL;
}
