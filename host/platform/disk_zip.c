// Unpacking a zip's entries. libdeflate inflates faster than libzip would, straight into the
// caller's buffer and on many threads at once. The size and the CRC are then ours to check.
#include "host/platform/disk_private.h"
#include "host/platform/zip_entries.h"

#include <libdeflate.h>
#include <string.h>

enum { BEST_DEFLATE_RATIO = 1032, PACKING_SLACK = 1 << 16, SMALL_PACKED_SIZE = 1 << 16 };

#define UNREADABLE "its data cannot be read"
#define WRONG_SIZE "its size is not what the zip says"

typedef struct Zip {
    KeelArchive archive; // first, so that the two share an address
    ZipEntries *raw;
    KeelArchiveEntry *entries;
    char path[];
} Zip;

static KeelStatus fail_damaged(const Zip *zip, size_t index, const char *damage, KeelError *error)
{
    return keel_fail(error, KEEL_DAMAGED, "%s/%s is damaged: %s; get a new copy of the zip",
                     zip->path, zip->entries[index].name, damage);
}

static KeelStatus fail_memory(const Zip *zip, size_t index, KeelError *error)
{
    return keel_fail(error, KEEL_NO_MEMORY, "cannot read %s/%s: not enough memory", zip->path,
                     zip->entries[index].name);
}

// A lie about a size must not make us allocate more than the zip could hold.
static bool has_possible_sizes(const Zip *zip, const KeelArchiveEntry *entry)
{
    uint64_t size = entry->info.size;
    if (entry->packed_size > zip_entries_file_size(zip->raw)) {
        return false;
    }
    if (entry->method == KEEL_ZIP_STORED || entry->packed_size == 0) {
        return entry->packed_size == size;
    }
    return size / BEST_DEFLATE_RATIO <= entry->packed_size &&
           entry->packed_size / 2 <= size + PACKING_SLACK;
}

static KeelStatus inflate_packed(const Zip *zip, size_t index, const char *packed, char *bytes,
                                 KeelError *error)
{
    const KeelArchiveEntry *entry = &zip->entries[index];
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        return fail_memory(zip, index, error);
    }
    enum libdeflate_result result = libdeflate_deflate_decompress(
        inflater, packed, entry->packed_size, bytes, entry->info.size, NULL);
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_BAD_DATA) {
        return fail_damaged(zip, index, "its compressed data is not valid", error);
    }
    return result == LIBDEFLATE_SUCCESS ? KEEL_OK : fail_damaged(zip, index, WRONG_SIZE, error);
}

static KeelStatus read_raw(const Zip *zip, size_t index, char *bytes, KeelError *error)
{
    bool is_whole = zip_entries_read_raw(zip->raw, index, bytes, zip->entries[index].packed_size);
    return is_whole ? KEEL_OK : fail_damaged(zip, index, UNREADABLE, error);
}

static KeelStatus read_and_inflate(const Zip *zip, size_t index, char *packed, char *bytes,
                                   KeelError *error)
{
    KeelStatus status = read_raw(zip, index, packed, error);
    return status == KEEL_OK ? inflate_packed(zip, index, packed, bytes, error) : status;
}

static KeelStatus unpack(const Zip *zip, size_t index, char *bytes, KeelError *error)
{
    const KeelArchiveEntry *entry = &zip->entries[index];
    if (entry->packed_size == 0) {
        return KEEL_OK; // some tools call even this deflated
    }
    if (entry->method == KEEL_ZIP_STORED) {
        return read_raw(zip, index, bytes, error);
    }
    // A new block would take its page faults while the zip is locked, with other threads waiting.
    if (entry->packed_size <= SMALL_PACKED_SIZE) {
        char packed[SMALL_PACKED_SIZE];
        return read_and_inflate(zip, index, packed, bytes, error);
    }
    char *packed = keel_reallocate(keel_memory_of(zip), NULL, entry->packed_size);
    KeelStatus status = packed ? read_and_inflate(zip, index, packed, bytes, error)
                               : fail_memory(zip, index, error);
    keel_free(packed);
    return status;
}

static KeelStatus read_entry(KeelArchive *archive, size_t index, size_t limit, KeelBuffer *out,
                             KeelError *error)
{
    const Zip *zip = (Zip *)archive;
    const KeelArchiveEntry *entry = &zip->entries[index];
    if (entry->info.size > limit) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s/%s is larger than the limit of %zu bytes",
                         zip->path, entry->name, limit);
    }
    if (!has_possible_sizes(zip, entry)) {
        return fail_damaged(zip, index, WRONG_SIZE, error);
    }
    size_t start = out->size;
    char *bytes = keel_buffer_extend(out, entry->info.size);
    KeelStatus status = bytes ? unpack(zip, index, bytes, error) : fail_memory(zip, index, error);
    if (status == KEEL_OK && libdeflate_crc32(0, bytes, entry->info.size) != entry->crc) {
        status = fail_damaged(zip, index, "its CRC does not match", error);
    }
    if (status != KEEL_OK) {
        keel_buffer_truncate(out, start);
    }
    return status;
}

static void close_zip(KeelArchive *archive)
{
    Zip *zip = (Zip *)archive;
    zip_entries_close(zip->raw);
    keel_free(zip->entries);
    keel_free(zip);
}

static KeelStatus describe_entries(Zip *zip, KeelError *error)
{
    size_t count = zip_entries_count(zip->raw);
    zip->entries = keel_allocate(keel_memory_of(zip), count * sizeof *zip->entries);
    KeelStatus status = zip->entries ? KEEL_OK : keel_fail_memory(error);
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        status = zip_entries_describe(zip->raw, i, &zip->entries[i], error);
    }
    zip->archive = (KeelArchive){zip->entries, count, read_entry, close_zip};
    return status;
}

KeelStatus disk_open_zip(void *context, KeelMemory *memory, const char *path, size_t entry_limit,
                         KeelArchive **archive, KeelError *error)
{
    (void)context;
    size_t path_size = strlen(path) + 1;
    Zip *zip = keel_allocate(memory, sizeof *zip + path_size);
    if (!zip) {
        return keel_fail_memory(error);
    }
    memcpy(zip->path, path, path_size);
    KeelStatus status = zip_entries_open(memory, zip->path, entry_limit, &zip->raw, error);
    if (status == KEEL_OK) {
        status = describe_entries(zip, error);
    }
    if (status != KEEL_OK) {
        close_zip(&zip->archive);
        return status;
    }
    *archive = &zip->archive;
    return KEEL_OK;
}
