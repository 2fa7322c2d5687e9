// libzip is loaded when the first zip is opened or made. It brings a library of ciphers along, and
// linking that would be the larger part of every start.
#pragma once

#include "core/base/status.h"

#include <zip.h>

// The functions that Keel uses, without their "zip_".
#define LIBZIP_FUNCTIONS(X)                                                                        \
    X(close)                                                                                       \
    X(discard)                                                                                     \
    X(error_code_system)                                                                           \
    X(error_code_zip)                                                                              \
    X(error_fini)                                                                                  \
    X(error_init)                                                                                  \
    X(error_set)                                                                                   \
    X(error_to_data)                                                                               \
    X(fclose)                                                                                      \
    X(file_add)                                                                                    \
    X(file_get_external_attributes)                                                                \
    X(file_set_dostime)                                                                            \
    X(file_set_external_attributes)                                                                \
    X(fopen_index)                                                                                 \
    X(fread)                                                                                       \
    X(get_error)                                                                                   \
    X(get_num_entries)                                                                             \
    X(open_from_source)                                                                            \
    X(set_file_compression)                                                                        \
    X(source_buffer_create)                                                                        \
    X(source_close)                                                                                \
    X(source_file)                                                                                 \
    X(source_free)                                                                                 \
    X(source_function_create)                                                                      \
    X(source_keep)                                                                                 \
    X(source_open)                                                                                 \
    X(source_read)                                                                                 \
    X(source_seek_compute_offset)                                                                  \
    X(source_stat)                                                                                 \
    X(stat_index)                                                                                  \
    X(stat_init)                                                                                   \
    X(strerror)

typedef struct Libzip {
#define LIBZIP_MEMBER(name) __typeof__(zip_##name) *(name);
    LIBZIP_FUNCTIONS(LIBZIP_MEMBER)
#undef LIBZIP_MEMBER
} Libzip;

// From any thread. The library then stays for as long as the process does.
KeelStatus libzip_load(Libzip *libzip, KeelError *error);
