#include "host/platform/zip_reader.h"

#include "core/base/text.h"
#include "host/platform/disk_private.h"

#include <errno.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <zip.h>

enum {
    BEST_DEFLATE_RATIO = 1032,
    PACKING_SLACK = 1 << 16,
    PACKED_BYTES_KEPT = 1 << 20, // between reads
};

struct ZipReader {
    const ZipFile *file;
    uint64_t offset;
    zip_error_t source_error;
    zip_t *zip;
    struct libdeflate_decompressor *inflater; // made on first use
    KeelBuffer packed;
};

static zip_int64_t source_read(ZipReader *reader, void *bytes, size_t size)
{
    int64_t count = disk_read_at(reader->file->descriptor, bytes, size, reader->offset);
    if (count < 0) {
        zip_error_set(&reader->source_error, ZIP_ER_READ, errno);
        return -1;
    }
    reader->offset += (uint64_t)count;
    return count;
}

static zip_int64_t source_seek(ZipReader *reader, void *arguments, zip_uint64_t size)
{
    zip_int64_t offset = zip_source_seek_compute_offset(reader->offset, reader->file->size,
                                                        arguments, size, &reader->source_error);
    if (offset < 0) {
        return -1;
    }
    reader->offset = (uint64_t)offset;
    return 0;
}

static zip_int64_t source_stat(const ZipReader *reader, zip_stat_t *facts)
{
    zip_stat_init(facts);
    facts->size = reader->file->size;
    facts->valid = ZIP_STAT_SIZE;
    return sizeof *facts;
}

// How libzip reads the shared descriptor: at this reader's own offset, and with no buffer between.
static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    ZipReader *reader = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return source_read(reader, data, size);
    case ZIP_SOURCE_SEEK:
        return source_seek(reader, data, size);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)reader->offset;
    case ZIP_SOURCE_STAT:
        return source_stat(reader, data);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&reader->source_error, data, size);
    default:
        return 0;
    }
}

static KeelStatus fail_to_open(const char *path, zip_error_t *problem, KeelError *error)
{
    switch (zip_error_code_zip(problem)) {
    case ZIP_ER_MEMORY:
        return disk_fail(ENOMEM, "open", path, error);
    case ZIP_ER_READ:
        return disk_fail(zip_error_code_system(problem), "read", path, error);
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

static KeelStatus parse_directory(ZipReader *reader, KeelError *error)
{
    zip_error_t problem;
    zip_error_init(&problem);
    zip_source_t *source =
        reader->file->size > 0 ? zip_source_function_create(serve, reader, &problem) : NULL;
    // Without ZIP_CHECKCONS, which rejects valid piped and zip64 archives.
    reader->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    KeelStatus status = KEEL_OK;
    if (!reader->zip) {
        zip_source_free(source);
        status = fail_to_open(reader->file->path, &problem, error);
    }
    zip_error_fini(&problem);
    return status;
}

KeelStatus zip_reader_open(KeelMemory *memory, const ZipFile *file, ZipReader **reader,
                           KeelError *error)
{
    ZipReader *opened = keel_allocate(memory, sizeof *opened);
    if (!opened) {
        return disk_fail(ENOMEM, "open", file->path, error);
    }
    opened->file = file;
    opened->packed.memory = memory;
    zip_error_init(&opened->source_error);
    KeelStatus status = parse_directory(opened, error);
    if (status != KEEL_OK) {
        zip_reader_close(opened);
        return status;
    }
    *reader = opened;
    return KEEL_OK;
}

void zip_reader_close(ZipReader *reader)
{
    zip_discard(reader->zip);
    zip_error_fini(&reader->source_error);
    libdeflate_free_decompressor(reader->inflater);
    keel_buffer_free(&reader->packed);
    keel_free(reader);
}

size_t zip_reader_count(const ZipReader *reader)
{
    return (size_t)zip_get_num_entries(reader->zip, 0);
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

KeelStatus zip_reader_describe(ZipReader *reader, size_t index, KeelArchiveEntry *entry,
                               KeelError *error)
{
    zip_stat_t facts;
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    if (zip_stat_index(reader->zip, index, 0, &facts) != 0 ||
        zip_file_get_external_attributes(reader->zip, index, 0, &system, &attributes) != 0) {
        return fail_to_open(reader->file->path, zip_get_error(reader->zip), error);
    }
    *entry = (KeelArchiveEntry){
        .name = facts.name,
        .info = {kind_of(&facts, system, attributes), facts.size},
        .packed_size = facts.comp_size,
        .crc = facts.crc,
        .method = facts.comp_method,
        .is_encrypted = facts.encryption_method != ZIP_EM_NONE,
    };
    return KEEL_OK;
}

// A lie about a size must not make us allocate much more than the zip could hold.
static bool has_possible_sizes(const ZipReader *reader, const KeelArchiveEntry *entry)
{
    uint64_t size = entry->info.size;
    if (entry->packed_size > reader->file->size) {
        return false;
    }
    if (entry->method == KEEL_ZIP_STORED) {
        return entry->packed_size == size;
    }
    return size / BEST_DEFLATE_RATIO <= entry->packed_size &&
           entry->packed_size / 2 <= size + PACKING_SLACK;
}

static bool read_raw(ZipReader *reader, size_t index, char *bytes, size_t size)
{
    zip_file_t *stream = zip_fopen_index(reader->zip, index, ZIP_FL_COMPRESSED);
    if (!stream) {
        return false;
    }
    bool is_whole = zip_fread(stream, bytes, size) == (zip_int64_t)size;
    zip_fclose(stream);
    return is_whole;
}

// Returns what is wrong with the entry, or NULL.
static const char *unpack(ZipReader *reader, size_t index, const KeelArchiveEntry *entry,
                          char *packed, char *bytes)
{
    size_t size = entry->info.size;
    if (entry->packed_size > 0 && !read_raw(reader, index, packed, entry->packed_size)) {
        return "its data cannot be read";
    }
    enum libdeflate_result result = LIBDEFLATE_SUCCESS;
    if (packed != bytes) {
        result = libdeflate_deflate_decompress(reader->inflater, packed, entry->packed_size, bytes,
                                               size, NULL);
    }
    if (result == LIBDEFLATE_BAD_DATA) {
        return "its compressed data is not valid";
    }
    if (result != LIBDEFLATE_SUCCESS) {
        return "its size is not what the zip says";
    }
    return libdeflate_crc32(0, bytes, size) == entry->crc ? NULL : "its CRC does not match";
}

// Room for an entry's compressed bytes, or NULL when out of memory.
static char *prepare_to_inflate(ZipReader *reader, size_t packed_size)
{
    if (!reader->inflater) {
        reader->inflater = libdeflate_alloc_decompressor();
    }
    keel_buffer_truncate(&reader->packed, 0);
    return reader->inflater ? keel_buffer_extend(&reader->packed, packed_size) : NULL;
}

static KeelStatus fail_damaged(const ZipReader *reader, const KeelArchiveEntry *entry,
                               const char *damage, KeelError *error)
{
    return keel_fail(error, KEEL_DAMAGED, "%s/%s is damaged: %s; get a new copy of the zip",
                     reader->file->path, entry->name, damage);
}

static KeelStatus append_entry(ZipReader *reader, size_t index, const KeelArchiveEntry *entry,
                               KeelBuffer *out, KeelError *error)
{
    char *bytes = keel_buffer_extend(out, entry->info.size);
    // Some tools call an empty file deflated, and store no bytes for it.
    bool is_deflated = entry->method == KEEL_ZIP_DEFLATED && entry->packed_size + entry->info.size;
    char *packed = is_deflated ? prepare_to_inflate(reader, entry->packed_size) : bytes;
    if (!bytes || !packed) {
        return keel_fail(error, KEEL_NO_MEMORY, "cannot read %s/%s: not enough memory",
                         reader->file->path, entry->name);
    }
    const char *damage = unpack(reader, index, entry, packed, bytes);
    return damage ? fail_damaged(reader, entry, damage, error) : KEEL_OK;
}

KeelStatus zip_reader_read(ZipReader *reader, size_t index, const KeelArchiveEntry *entry,
                           KeelBuffer *out, KeelError *error)
{
    if (!has_possible_sizes(reader, entry)) {
        return fail_damaged(reader, entry, "its size is not what the zip says", error);
    }
    size_t start = out->size;
    KeelStatus status = append_entry(reader, index, entry, out, error);
    if (status != KEEL_OK) {
        keel_buffer_truncate(out, start);
    }
    if (reader->packed.failed || reader->packed.capacity > PACKED_BYTES_KEPT) {
        keel_buffer_free(&reader->packed);
    }
    return status;
}
