#include "host/console/client.h"

#include "core/base/array.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int heard_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCONT, SIGCHLD};

static int open_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < KEEL_COUNT(heard_signals); i++) {
        sigaddset(&set, heard_signals[i]);
    }
    int descriptor = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor >= 0) {
        sigprocmask(SIG_BLOCK, &set, NULL);
    }
    return descriptor;
}

int client_take_signal(const Client *client)
{
    struct signalfd_siginfo info;
    return read(client->signals, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

bool is_stop_signal(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

bool has_capable_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

static void hang_up(Client *client, bool has_failed, const char *farewell)
{
    client->is_closed = true;
    client->has_failed = has_failed;
    keel_error_set(&client->farewell, "%s", farewell);
}

static KeelStatus send_frame(Client *client, const KeelConsoleFrame *frame)
{
    KeelBuffer bytes = {.memory = client->host->memory};
    KeelStatus status = keel_console_encode(&bytes, frame);
    for (size_t sent = 0; status == KEEL_OK && sent < bytes.size;) {
        ssize_t size = write(client->link.socket, bytes.bytes + sent, bytes.size - sent);
        if (size < 0 && errno != EINTR) {
            break;
        }
        sent += size > 0 ? (size_t)size : 0;
    }
    keel_buffer_free(&bytes);
    return status;
}

void client_open(Client *client, Host *host, GameLink link, uint8_t wishes)
{
    *client = (Client){
        .host = host,
        .link = link,
        .signals = open_signals(),
        .decoder = {.sender = KEEL_CONSOLE_FROM_GAME, .body.memory = host->memory},
    };
    KeelConsoleFrame hello = {.kind = KEEL_CONSOLE_HELLO, .detail = wishes};
    if (send_frame(client, &hello) != KEEL_OK) {
        hang_up(client, true, "not enough memory");
    }
}

void client_close(Client *client)
{
    keel_console_decoder_free(&client->decoder);
    close(client->link.socket);
    close(client->signals);
}

KeelStatus client_send(Client *client, KeelConsoleKind kind, const char *text, size_t size,
                       KeelError *error)
{
    KeelConsoleFrame frame = {.kind = kind, .text = text, .size = size};
    KeelStatus status = send_frame(client, &frame);
    if (status == KEEL_TOO_LARGE) {
        return keel_fail(error, status, "a statement is limited to %d bytes; put this in a file",
                         KEEL_CONSOLE_REQUEST_LIMIT);
    }
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}

void client_receive(Client *client)
{
    ssize_t size = read(client->link.socket, client->inbox, sizeof client->inbox);
    if (size > 0) {
        client->unread = client->inbox;
        client->unread_size = (size_t)size;
    } else if (client->link.is_own) {
        hang_up(client, false, "");
    } else {
        hang_up(client, true, "the game has died, or has cut the connection");
    }
}

static void hear_goodbye(Client *client, const KeelConsoleFrame *frame)
{
    bool has_quit = frame->detail == KEEL_CONSOLE_QUIT;
    bool has_failed = !has_quit && frame->detail != KEEL_CONSOLE_GAME_ENDED;
    hang_up(client, has_failed, has_quit ? "" : frame->text);
}

bool client_next_frame(Client *client, KeelConsoleFrame *frame)
{
    if (client->is_closed || client->unread_size == 0) {
        return false;
    }
    KeelError error;
    if (keel_console_decode(&client->decoder, &client->unread, &client->unread_size, frame,
                            &error) != KEEL_OK) {
        hang_up(client, true, error.message);
    } else if (frame->kind == KEEL_CONSOLE_GOODBYE) {
        hear_goodbye(client, frame);
    }
    return !client->is_closed && frame->kind != 0;
}
