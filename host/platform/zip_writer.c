#include "host/platform/zip_writer.h"

#include "core/base/text.h"

#include <sys/stat.h>
#include <zip.h>

enum {
    // 1 January 1980. Given in the zip's own form, which no time zone shifts.
    DOS_DATE = 1 << 5 | 1,
    COMPRESSION_LEVEL = 9,
};

static const zip_uint32_t ATTRIBUTES = (zip_uint32_t)(S_IFREG | 0644) << 16;

static bool set_properties(zip_t *zip, zip_uint64_t index)
{
    return zip_set_file_compression(zip, index, ZIP_CM_DEFLATE, COMPRESSION_LEVEL) == 0 &&
           zip_file_set_dostime(zip, index, 0, DOS_DATE, 0) == 0 &&
           zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, ATTRIBUTES) == 0;
}

static KeelStatus add_file(zip_t *zip, const KeelFile *file, KeelError *error)
{
    const char *path = keel_file_path(file);
    const char *location = keel_file_location(file);
    if (!keel_text_is_utf8(path, strlen(path)) || strchr(path, '\\')) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s: a name in a zip must be UTF-8, with no backslash; rename it",
                         location);
    }
    zip_source_t *source = zip_source_file(zip, location, 0, 0);
    zip_int64_t index = source ? zip_file_add(zip, path, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        zip_source_free(source);
    }
    if (index < 0 || !set_properties(zip, (zip_uint64_t)index)) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot pack %s: %s", location, zip_strerror(zip));
    }
    return KEEL_OK;
}

// Frees the zip, whatever happens.
static KeelStatus fill_and_close(zip_t *zip, const KeelFileList *list, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < list->count; i++) {
        status = add_file(zip, list->items[i], error);
    }
    if (status == KEEL_OK && zip_close(zip) != 0) {
        status = keel_fail(error, KEEL_IO_ERROR, "cannot make the zip: %s", zip_strerror(zip));
    }
    if (status != KEEL_OK) {
        zip_discard(zip);
    }
    return status;
}

static bool copy_out(zip_source_t *store, KeelBuffer *out)
{
    zip_stat_t info;
    if (zip_source_stat(store, &info) != 0 || zip_source_open(store) != 0) {
        return false;
    }
    char *bytes = keel_buffer_extend(out, info.size);
    bool is_whole = bytes && zip_source_read(store, bytes, info.size) == (zip_int64_t)info.size;
    zip_source_close(store);
    return is_whole;
}

KeelStatus zip_writer_pack(const KeelFileList *list, KeelBuffer *out, KeelError *error)
{
    zip_source_t *store = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = store ? zip_open_from_source(store, ZIP_TRUNCATE, NULL) : NULL;
    if (!zip) {
        zip_source_free(store);
        return keel_fail_memory(error);
    }
    zip_source_keep(store);
    KeelStatus status = fill_and_close(zip, list, error);
    if (status == KEEL_OK && !copy_out(store, out)) {
        status = keel_fail_memory(error);
    }
    zip_source_free(store);
    return status;
}
