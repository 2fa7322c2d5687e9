#include "core/packages/archive.h"

static const char *method_name(uint16_t method)
{
    switch (method) {
    case 9:
        return "Deflate64";
    case 12:
        return "bzip2";
    case 14:
        return "LZMA";
    case 93:
        return "Zstandard";
    case 95:
        return "XZ";
    case 98:
        return "PPMd";
    default:
        return "an unknown method";
    }
}

static KeelStatus check_entry(const char *path, const KeelArchiveEntry *entry, KeelError *error)
{
    if (entry->info.kind == KEEL_PATH_FOLDER) {
        return KEEL_OK;
    }
    if (entry->is_encrypted) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s/%s is encrypted; zip the package again without a password", path,
                         entry->name);
    }
    if (entry->method != KEEL_ZIP_STORED && entry->method != KEEL_ZIP_DEFLATED) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s/%s is compressed with %s (%d); zip the package again with Deflate, as "
                         "`zip -r NAME.zip FOLDER` does",
                         path, entry->name, method_name(entry->method), entry->method);
    }
    return KEEL_OK;
}

static KeelStatus read_entry(void *context, size_t number, size_t limit, KeelBuffer *out,
                             KeelError *error)
{
    KeelArchive *archive = context;
    return archive->read(archive, number, limit, out, error);
}

KeelStatus keel_archive_make_tree(KeelMemory *memory, const char *path, KeelArchive *archive,
                                  KeelTree **tree, KeelError *error)
{
    KeelTree *made = keel_tree_new(memory, path, (KeelTreeReader){archive, read_entry});
    if (!made) {
        return keel_fail_memory(error);
    }
    for (size_t i = 0; i < archive->count; i++) {
        const KeelArchiveEntry *entry = &archive->entries[i];
        KeelStatus status = check_entry(path, entry, error);
        if (status == KEEL_OK) {
            status = keel_tree_add(made, entry->name, entry->info, i, error);
        }
        if (status != KEEL_OK) {
            keel_tree_free(made);
            return status;
        }
    }
    *tree = made;
    return KEEL_OK;
}
