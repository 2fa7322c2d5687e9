// libzip's handle serves one thread at a time, so threads take turns at it, for the copying only.
// A handle for each would parse the directory again, and hold a copy of it, for every thread.
#include "host/platform/zip_entries.h"

#include "core/base/text.h"
#include "host/platform/disk_private.h"
#include "host/platform/libzip.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTES_IN_A_TURN = 256 << 10 }; // so that a large entry holds nobody up

struct ZipEntries {
    const char *path;
    int descriptor;
    uint64_t size;
    Libzip libzip;

    pthread_mutex_t lock; // over all below
    zip_t *zip;
    uint64_t offset;
    zip_error_t source_error;
    struct {
        bool is_used; // only for the directory: an entry is read as the file is by then
        uint64_t offset;
        size_t size;
        char bytes[8 << 10];
    } ahead;
};

// libzip asks for each record of the directory in two small pieces.
static int64_t read_ahead(ZipEntries *entries, void *bytes, size_t size)
{
    uint64_t start = entries->offset - entries->ahead.offset;
    if (start > entries->ahead.size || size > entries->ahead.size - start) {
        int64_t count = disk_read_at(entries->descriptor, entries->ahead.bytes,
                                     sizeof entries->ahead.bytes, entries->offset);
        if (count < 0) {
            return count;
        }
        entries->ahead.offset = entries->offset;
        entries->ahead.size = (size_t)count;
        start = 0;
        size = size < (size_t)count ? size : (size_t)count;
    }
    memcpy(bytes, entries->ahead.bytes + start, size);
    return (int64_t)size;
}

static zip_int64_t source_read(ZipEntries *entries, void *bytes, size_t size)
{
    int64_t count = entries->ahead.is_used && size < sizeof entries->ahead.bytes
                        ? read_ahead(entries, bytes, size)
                        : disk_read_at(entries->descriptor, bytes, size, entries->offset);
    if (count < 0) {
        entries->libzip.error_set(&entries->source_error, ZIP_ER_READ, errno);
        return -1;
    }
    entries->offset += (uint64_t)count;
    return count;
}

static zip_int64_t source_seek(ZipEntries *entries, void *arguments, zip_uint64_t size)
{
    zip_int64_t offset = entries->libzip.source_seek_compute_offset(
        entries->offset, entries->size, arguments, size, &entries->source_error);
    if (offset < 0) {
        return -1;
    }
    entries->offset = (uint64_t)offset;
    return 0;
}

static zip_int64_t source_stat(const ZipEntries *entries, zip_stat_t *facts)
{
    entries->libzip.stat_init(facts);
    facts->size = entries->size;
    facts->valid = ZIP_STAT_SIZE;
    return sizeof *facts;
}

// How libzip reads the file. An entry goes straight into the caller's memory.
static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    ZipEntries *entries = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return source_read(entries, data, size);
    case ZIP_SOURCE_SEEK:
        return source_seek(entries, data, size);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)entries->offset;
    case ZIP_SOURCE_STAT:
        return source_stat(entries, data);
    case ZIP_SOURCE_ERROR:
        return entries->libzip.error_to_data(&entries->source_error, data, size);
    default:
        return 0;
    }
}

static KeelStatus fail_to_open(const ZipEntries *entries, zip_error_t *problem, KeelError *error)
{
    const char *path = entries->path;
    switch (entries->libzip.error_code_zip(problem)) {
    case ZIP_ER_MEMORY:
        return disk_fail(ENOMEM, "open", path, error);
    case ZIP_ER_READ:
        return disk_fail(entries->libzip.error_code_system(problem), "read", path, error);
    case ZIP_ER_MULTIDISK:
        return keel_fail(error, KEEL_REFUSED,
                         "%s is one part of a split zip; zip the package again as one file", path);
    case ZIP_ER_OK: // an empty file
    case ZIP_ER_NOZIP:
        return keel_fail(error, KEEL_DAMAGED,
                         "%s is not a zip, or its end is missing; get a new copy of it", path);
    default:
        return keel_fail(error, KEEL_DAMAGED,
                         "%s is damaged: its list of entries is not valid; get a new copy of it",
                         path);
    }
}

static KeelStatus parse_directory(ZipEntries *entries, KeelError *error)
{
    zip_error_t problem;
    entries->libzip.error_init(&problem);
    zip_source_t *source =
        entries->size > 0 ? entries->libzip.source_function_create(serve, entries, &problem) : NULL;
    entries->ahead.is_used = true;
    // Without ZIP_CHECKCONS, which rejects valid piped and zip64 archives.
    entries->zip = source ? entries->libzip.open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    entries->ahead.is_used = false;
    KeelStatus status = KEEL_OK;
    if (!entries->zip) {
        entries->libzip.source_free(source);
        status = fail_to_open(entries, &problem, error);
    }
    entries->libzip.error_fini(&problem);
    return status;
}

// The number of entries in the zip64 record, where it has its usual place, or else 0. libzip would
// spend seconds and a gigabyte on millions of them before it told us.
static uint64_t claimed_count(const ZipEntries *entries)
{
    enum { TAIL_SIZE = 56 + 20 + 22, COUNT_OFFSET = 32 }; // the record, its locator and the end
    unsigned char tail[TAIL_SIZE];
    if (entries->size < TAIL_SIZE ||
        disk_read_at(entries->descriptor, tail, TAIL_SIZE, entries->size - TAIL_SIZE) !=
            TAIL_SIZE ||
        memcmp(tail, "PK\6\6", 4) != 0) {
        return 0;
    }
    uint64_t count = 0;
    for (int i = 7; i >= 0; i--) {
        count = count << 8 | tail[COUNT_OFFSET + i];
    }
    return count;
}

static KeelStatus check_count(const ZipEntries *entries, uint64_t count, size_t limit,
                              KeelError *error)
{
    if (count > limit) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s has %" PRIu64 " entries, and the limit is %zu",
                         entries->path, count, limit);
    }
    return KEEL_OK;
}

KeelStatus zip_entries_open(KeelMemory *memory, const char *path, size_t limit,
                            ZipEntries **entries, KeelError *error)
{
    Libzip libzip;
    KeelStatus status = libzip_load(&libzip, error);
    if (status != KEEL_OK) {
        return status;
    }
    ZipEntries *opened = keel_allocate(memory, sizeof *opened);
    if (!opened || pthread_mutex_init(&opened->lock, NULL) != 0) {
        keel_free(opened);
        return disk_fail(ENOMEM, "open", path, error);
    }
    opened->path = path;
    opened->descriptor = -1;
    opened->libzip = libzip;
    libzip.error_init(&opened->source_error);
    status = disk_open_file(path, &opened->descriptor, &opened->size, error);
    if (status == KEEL_OK) {
        status = check_count(opened, claimed_count(opened), limit, error);
    }
    if (status == KEEL_OK) {
        status = parse_directory(opened, error);
    }
    if (status == KEEL_OK) {
        status = check_count(opened, zip_entries_count(opened), limit, error);
    }
    if (status != KEEL_OK) {
        zip_entries_close(opened);
        return status;
    }
    *entries = opened;
    return KEEL_OK;
}

void zip_entries_close(ZipEntries *entries)
{
    if (!entries) {
        return;
    }
    entries->libzip.discard(entries->zip);
    entries->libzip.error_fini(&entries->source_error);
    if (entries->descriptor >= 0) {
        close(entries->descriptor);
    }
    pthread_mutex_destroy(&entries->lock);
    keel_free(entries);
}

uint64_t zip_entries_file_size(const ZipEntries *entries)
{
    return entries->size;
}

size_t zip_entries_count(const ZipEntries *entries)
{
    return (size_t)entries->libzip.get_num_entries(entries->zip, 0);
}

static KeelPathKind kind_of(const zip_stat_t *facts, zip_uint8_t system, zip_uint32_t attributes)
{
    const zip_uint32_t dos_folder = 0x10;
    bool has_mode = system == ZIP_OPSYS_UNIX || system == ZIP_OPSYS_OS_X;
    mode_t mode = has_mode ? attributes >> 16 : 0;
    bool is_marked_folder = facts->size == 0 && (S_ISDIR(mode) || (attributes & dos_folder));
    if (is_marked_folder || keel_text_ends_with(facts->name, "/") ||
        keel_text_ends_with(facts->name, "\\")) {
        return KEEL_PATH_FOLDER;
    }
    // Any other mode is a file's: `zip` marks what it read from a pipe as a pipe.
    return S_ISLNK(mode) ? KEEL_PATH_LINK : KEEL_PATH_FILE;
}

KeelStatus zip_entries_describe(ZipEntries *entries, size_t index, KeelArchiveEntry *entry,
                                KeelError *error)
{
    zip_stat_t facts;
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    if (entries->libzip.stat_index(entries->zip, index, 0, &facts) != 0 ||
        entries->libzip.file_get_external_attributes(entries->zip, index, 0, &system,
                                                     &attributes) != 0) {
        return fail_to_open(entries, entries->libzip.get_error(entries->zip), error);
    }
    *entry = (KeelArchiveEntry){
        .name = facts.name,
        .info = {.kind = kind_of(&facts, system, attributes), .size = facts.size},
        .packed_size = facts.comp_size,
        .crc = facts.crc,
        .method = facts.comp_method,
        .is_encrypted = facts.encryption_method != ZIP_EM_NONE,
    };
    return KEEL_OK;
}

bool zip_entries_read_raw(ZipEntries *entries, size_t index, char *bytes, size_t size)
{
    pthread_mutex_lock(&entries->lock);
    zip_file_t *stream = entries->libzip.fopen_index(entries->zip, index, ZIP_FL_COMPRESSED);
    bool is_whole = stream != NULL;
    for (size_t done = 0; is_whole && done < size; done += BYTES_IN_A_TURN) {
        if (done > 0) {
            pthread_mutex_unlock(&entries->lock);
            sched_yield();
            pthread_mutex_lock(&entries->lock);
        }
        size_t wanted = size - done < BYTES_IN_A_TURN ? size - done : BYTES_IN_A_TURN;
        is_whole = entries->libzip.fread(stream, bytes + done, wanted) == (zip_int64_t)wanted;
    }
    if (stream) {
        entries->libzip.fclose(stream);
    }
    pthread_mutex_unlock(&entries->lock);
    return is_whole;
}
