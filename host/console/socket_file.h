// Where consoles' sockets are, and how one is made, found and reached.
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"

#include <sys/types.h>
#include <sys/un.h>

// Appends the folder of default sockets, and makes it if need be: $XDG_RUNTIME_DIR/keel, or else
// keel-<uid> in the temporary folder. Fails unless it is this user's and closed to others.
KeelStatus console_socket_folder(KeelBuffer *folder, KeelError *error);

typedef KEEL_ARRAY(char *) ConsoleSockets;

// Fills a zeroed list with the sorted paths of the sockets in that folder that a game listens on.
// Free it either way.
KeelStatus console_sockets_list(KeelMemory *memory, ConsoleSockets *sockets, KeelError *error);
void console_sockets_free(ConsoleSockets *sockets);

// Gives a connected, blocking, close-on-exec descriptor. The error names the path and the cause.
KeelStatus console_socket_connect(const char *path, int *descriptor, KeelError *error);

// A socket that listens, and its file.
typedef struct SocketFile {
    char path[sizeof((struct sockaddr_un *)0)->sun_path]; // "" while there is none
    int descriptor;                                       // non-blocking and close-on-exec
    dev_t device;
    ino_t inode;
} SocketFile;

// Makes a socket that only this user can open, in place of a stale one but of nothing else.
KeelStatus socket_file_open(SocketFile *file, const char *path, KeelError *error);

// Removes the file, unless another has taken its place. Harmless on a zeroed one.
void socket_file_close(SocketFile *file);
