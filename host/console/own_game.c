#include "host/console/own_game.h"

#include "core/base/array.h"
#include "host/platform/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT, CHILD };
enum { EXIT_SIGNALLED = 128 };

static void close_link(GameLink link)
{
    close(link.socket);
    close(link.output);
    close(link.progress);
}

static bool open_links(GameLink links[2], bool is_piped)
{
    int sockets[2] = {-1, -1};
    int output[2] = {-1, -1};
    int progress[2] = {-1, -1};
    bool is_open =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
        (!is_piped || (pipe2(output, O_CLOEXEC) == 0 && pipe2(progress, O_CLOEXEC) == 0));
    for (int side = PARENT; side <= CHILD; side++) {
        links[side] = (GameLink){sockets[side], true, output[side], progress[side]};
    }
    return is_open;
}

static void become_game(Host *host, GameLink link, pid_t parent)
{
    // In a session of its own, the game hears none of the terminal's keys.
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) {
        (void)raise(SIGTERM);
    }
    int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    if (link.output >= 0) {
        dup2(link.output, STDERR_FILENO);
        close(link.output);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    host->platform.output = output_open(&host->output, host->memory);
    host->output.progress.relay = link.progress;
}

bool own_game_fork(OwnGame *game, Host *host, bool is_piped)
{
    GameLink links[2];
    pid_t parent = getpid();
    signals_catch_stop(); // or an early request to stop would kill the child
    game->process = open_links(links, is_piped) ? fork() : -1;
    if (game->process < 0) {
        output_error(&host->output, "cannot start the game: %s", strerror(errno));
        close_link(links[PARENT]);
        close_link(links[CHILD]);
        return false;
    }
    bool is_child = game->process == 0;
    game->link = links[is_child ? CHILD : PARENT];
    close_link(links[is_child ? PARENT : CHILD]);
    if (is_child) {
        become_game(host, game->link, parent);
    }
    return true;
}

// Waits for output or a signal, and shows the output.
static void show_output(OwnGame *game, const Client *client, int timeout)
{
    struct pollfd sources[] = {
        {.fd = game->link.output, .events = POLLIN},
        {.fd = client->signals, .events = POLLIN},
    };
    poll(sources, KEEL_COUNT(sources), timeout);
    if (!sources[0].revents) {
        return;
    }
    char bytes[1 << 16]; // all that a pipe holds
    ssize_t size = read(game->link.output, bytes, sizeof bytes);
    if (size > 0) {
        const KeelOutput *output = &client->host->platform.output;
        output->print(output->context, bytes, (size_t)size);
    } else {
        close(game->link.output);
        game->link.output = -1;
    }
}

int own_game_end(OwnGame *game, const Client *client)
{
    close(game->link.progress);
    shutdown(game->link.socket, SHUT_RDWR); // stops the statement that runs
    kill(game->process, SIGTERM);
    int status = 0;
    while (waitpid(game->process, &status, WNOHANG) == 0) {
        show_output(game, client, -1);
        int number = client_take_signal(client);
        if (is_stop_signal(number) && number != SIGHUP) {
            kill(game->process, SIGKILL);
        }
    }
    show_output(game, client, 0);
    close(game->link.output);
    if (WIFSIGNALED(status)) {
        output_error(&client->host->output, "the game died: %s", strsignal(WTERMSIG(status)));
        return EXIT_SIGNALLED + WTERMSIG(status);
    }
    return WEXITSTATUS(status);
}
