#include "host/platform/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

// `timeout` signals its child and then its whole group. That is one request, not two.
enum { ECHO_NANOSECONDS = 100 * 1000 * 1000 };

static _Atomic uint64_t stop_asked_at;
static _Atomic(uv_async_t *) loop_waker;

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

// Unlike SIG_IGN, a handler is not passed on to the programs that a game starts.
static void do_nothing(int number)
{
    (void)number;
}

static void ask_to_stop(int number)
{
    int interrupted_errno = errno;
    uint64_t now = uv_hrtime();
    uv_async_t *waker = loop_waker;
    if (stop_asked_at == 0) {
        stop_asked_at = now;
    } else if (now - stop_asked_at > ECHO_NANOSECONDS) {
        handle(number, SIG_DFL);
        raise(number);
    }
    if (waker) {
        uv_async_send(waker);
    }
    errno = interrupted_errno;
}

void signals_survive_failed_writes(void)
{
    handle(SIGPIPE, do_nothing);
    handle(SIGXFSZ, do_nothing);
}

void signals_catch_stop(void)
{
    handle(SIGINT, ask_to_stop);
    handle(SIGTERM, ask_to_stop);
}

bool signals_stop_is_asked(void)
{
    return stop_asked_at != 0;
}

void signals_set_waker(uv_async_t *waker)
{
    loop_waker = waker;
}

int signals_start_deaf_thread(uv_thread_t *thread, uv_thread_cb run, void *context)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int result = uv_thread_create(thread, run, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return result;
}
