// A zip that many threads read at once. libzip's handle serves one thread at a time, so each read
// borrows a reader, and a new one is opened only when all are busy.
#include "core/base/array.h"
#include "host/platform/disk_private.h"
#include "host/platform/zip_reader.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

typedef struct Zip {
    KeelArchive archive; // first, so that the two share an address
    ZipFile file;
    KeelArchiveEntry *entries;
    pthread_mutex_t lock;
    size_t reader_count;
    KEEL_ARRAY(ZipReader *) idle; // has room for all the readers, so that giving back cannot fail
} Zip;

static KeelStatus borrow_reader(Zip *zip, ZipReader **reader, KeelError *error)
{
    KeelMemory *memory = keel_memory_of(zip);
    pthread_mutex_lock(&zip->lock);
    *reader = zip->idle.count > 0 ? zip->idle.items[--zip->idle.count] : NULL;
    bool needs_new = !*reader && keel_array_reserve(memory, &zip->idle, zip->reader_count + 1);
    zip->reader_count += needs_new;
    pthread_mutex_unlock(&zip->lock);
    if (needs_new) {
        return zip_reader_open(memory, &zip->file, reader, error);
    }
    return *reader ? KEEL_OK : disk_fail(ENOMEM, "read", zip->file.path, error);
}

static void give_back(Zip *zip, ZipReader *reader)
{
    pthread_mutex_lock(&zip->lock);
    zip->idle.items[zip->idle.count++] = reader;
    pthread_mutex_unlock(&zip->lock);
}

static KeelStatus read_entry(KeelArchive *archive, size_t index, size_t limit, KeelBuffer *out,
                             KeelError *error)
{
    Zip *zip = (Zip *)archive;
    const KeelArchiveEntry *entry = &zip->entries[index];
    if (entry->info.size > limit) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s/%s is larger than the limit of %zu bytes",
                         zip->file.path, entry->name, limit);
    }
    ZipReader *reader = NULL;
    KeelStatus status = borrow_reader(zip, &reader, error);
    if (status == KEEL_OK) {
        status = zip_reader_read(reader, index, entry, out, error);
        give_back(zip, reader);
    }
    return status;
}

static void close_zip(KeelArchive *archive)
{
    Zip *zip = (Zip *)archive;
    for (size_t i = 0; i < zip->idle.count; i++) {
        zip_reader_close(zip->idle.items[i]);
    }
    if (zip->file.descriptor >= 0) {
        close(zip->file.descriptor);
    }
    pthread_mutex_destroy(&zip->lock);
    keel_array_free(&zip->idle);
    keel_free(zip->entries);
    keel_free(zip->file.path);
    keel_free(zip);
}

// Every later read is checked against these, so a zip that is overwritten shows as damaged.
static KeelStatus describe_entries(Zip *zip, ZipReader *reader, KeelError *error)
{
    size_t count = zip_reader_count(reader);
    zip->entries = keel_allocate(keel_memory_of(zip), count * sizeof *zip->entries);
    KeelStatus status = zip->entries ? KEEL_OK : keel_fail_memory(error);
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        status = zip_reader_describe(reader, i, &zip->entries[i], error);
    }
    zip->archive = (KeelArchive){zip->entries, count, read_entry, close_zip};
    return status;
}

static KeelStatus load(Zip *zip, const char *path, KeelError *error)
{
    zip->file.path = keel_copy_text(keel_memory_of(zip), path);
    if (!zip->file.path) {
        return keel_fail_memory(error);
    }
    ZipReader *reader = NULL;
    KeelStatus status = disk_open_file(path, &zip->file.descriptor, &zip->file.size, error);
    if (status == KEEL_OK) {
        status = borrow_reader(zip, &reader, error);
    }
    if (status == KEEL_OK) {
        status = describe_entries(zip, reader, error);
        give_back(zip, reader);
    }
    return status;
}

KeelStatus disk_open_zip(void *context, KeelMemory *memory, const char *path, KeelArchive **archive,
                         KeelError *error)
{
    (void)context;
    Zip *zip = keel_allocate(memory, sizeof *zip);
    if (!zip || pthread_mutex_init(&zip->lock, NULL) != 0) {
        keel_free(zip);
        return keel_fail_memory(error);
    }
    zip->file.descriptor = -1;
    KeelStatus status = load(zip, path, error);
    if (status != KEEL_OK) {
        close_zip(&zip->archive);
        return status;
    }
    *archive = &zip->archive;
    return KEEL_OK;
}
