// The client's end of a console: what the prompt and the batch mode share.
#pragma once

#include "core/console/protocol.h"
#include "host/platform/platform.h"

// How to reach a game. A descriptor that is not there is -1.
typedef struct GameLink {
    int socket;
    bool is_own;  // this process started the game, and sees its output and its end for itself
    int output;   // its standard output and error
    int progress; // ProgressRecords
} GameLink;

// Must not move once open.
typedef struct Client {
    Host *host;
    GameLink link;
    int signals; // readable when a signal waits
    KeelConsoleDecoder decoder;
    char inbox[1 << 16];
    const char *unread;
    size_t unread_size;

    bool is_closed;
    bool has_failed;    // it closed for another reason than the game's end or the user's wish
    KeelError farewell; // why it closed, for a person; empty if there is nothing to say
} Client;

// Takes over the link's socket and greets the game. From here on the signals that would end the
// process, and those about its terminal and its child, wait for client_take_signal.
void client_open(Client *client, Host *host, GameLink link, uint8_t wishes);
void client_close(Client *client);

// Fails if the text is too long. A game that has gone shows when its socket is read.
KeelStatus client_send(Client *client, KeelConsoleKind kind, const char *text, size_t size,
                       KeelError *error);

// Reads the socket, which must be readable. Call it only once client_next_frame gives false.
void client_receive(Client *client);

// The frame lasts until the next call. A GOODBYE is not given, but closes the client.
bool client_next_frame(Client *client, KeelConsoleFrame *frame);

// The number of a signal that waits, or 0.
int client_take_signal(const Client *client);
bool is_stop_signal(int number);

// Whether a person is there to type, at a terminal that can be drawn on.
bool has_capable_terminal(void);
