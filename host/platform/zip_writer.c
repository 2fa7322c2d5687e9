#include "host/platform/zip_writer.h"

#include "core/base/text.h"
#include "host/platform/libzip.h"

#include <sys/stat.h>

enum {
    // 1 January 1980. Given in the zip's own form, which no time zone shifts.
    DOS_DATE = 1 << 5 | 1,
    COMPRESSION_LEVEL = 9,
};

static const zip_uint32_t ATTRIBUTES = (zip_uint32_t)(S_IFREG | 0644) << 16;

static bool set_properties(const Libzip *libzip, zip_t *zip, zip_uint64_t index)
{
    return libzip->set_file_compression(zip, index, ZIP_CM_DEFLATE, COMPRESSION_LEVEL) == 0 &&
           libzip->file_set_dostime(zip, index, 0, DOS_DATE, 0) == 0 &&
           libzip->file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, ATTRIBUTES) == 0;
}

static KeelStatus add_file(const Libzip *libzip, zip_t *zip, const KeelFile *file, KeelError *error)
{
    const char *path = keel_file_path(file);
    const char *location = keel_file_location(file);
    if (!keel_text_is_utf8(path, strlen(path)) || strchr(path, '\\')) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s: a name in a zip must be UTF-8, with no backslash; rename it",
                         location);
    }
    zip_source_t *source = libzip->source_file(zip, location, 0, 0);
    zip_int64_t index = source ? libzip->file_add(zip, path, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        libzip->source_free(source);
    }
    if (index < 0 || !set_properties(libzip, zip, (zip_uint64_t)index)) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot pack %s: %s", location,
                         libzip->strerror(zip));
    }
    return KEEL_OK;
}

// Frees the zip, whatever happens.
static KeelStatus fill_and_close(const Libzip *libzip, zip_t *zip, const KeelFileList *list,
                                 KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < list->count; i++) {
        status = add_file(libzip, zip, list->items[i], error);
    }
    if (status == KEEL_OK && libzip->close(zip) != 0) {
        status = keel_fail(error, KEEL_IO_ERROR, "cannot make the zip: %s", libzip->strerror(zip));
    }
    if (status != KEEL_OK) {
        libzip->discard(zip);
    }
    return status;
}

static bool copy_out(const Libzip *libzip, zip_source_t *store, KeelBuffer *out)
{
    zip_stat_t info;
    if (libzip->source_stat(store, &info) != 0 || libzip->source_open(store) != 0) {
        return false;
    }
    char *bytes = keel_buffer_extend(out, info.size);
    bool is_whole = bytes && libzip->source_read(store, bytes, info.size) == (zip_int64_t)info.size;
    libzip->source_close(store);
    return is_whole;
}

static KeelStatus pack(const Libzip *libzip, const KeelFileList *list, KeelBuffer *out,
                       KeelError *error)
{
    zip_source_t *store = libzip->source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = store ? libzip->open_from_source(store, ZIP_TRUNCATE, NULL) : NULL;
    if (!zip) {
        libzip->source_free(store);
        return keel_fail_memory(error);
    }
    libzip->source_keep(store);
    KeelStatus status = fill_and_close(libzip, zip, list, error);
    if (status == KEEL_OK && !copy_out(libzip, store, out)) {
        status = keel_fail_memory(error);
    }
    libzip->source_free(store);
    return status;
}

KeelStatus zip_writer_pack(const KeelFileList *list, KeelBuffer *out, KeelError *error)
{
    Libzip libzip;
    KeelStatus status = libzip_load(&libzip, error);
    return status == KEEL_OK ? pack(&libzip, list, out, error) : status;
}
