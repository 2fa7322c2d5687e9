#include "host/platform/watchdog.h"

#include "core/base/memory.h"
#include "host/platform/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Nothing else wants it, debuggers pass it on, and a stray one is ignored.
#define ALARM_SIGNAL SIGURG

enum { TICK_NANOSECONDS = 10 * 1000 * 1000, SAMPLE_NANOSECONDS = 1000 * 1000 };

struct KeelAlarm {
    KeelAlarmHandler *handler;
    void *context;
    pthread_t thread;
    timer_t tick_timer; // counts CPU time, so it never wakes a thread that sleeps
    timer_t sample_timer;
    bool is_sampling;
    KeelAlarm *_Atomic next;
};

// A signal may arrive after its timer has gone, so only the alarms found here are trusted.
static _Thread_local KeelAlarm *_Atomic open_alarms;

static void call_handlers(int number, siginfo_t *origin, void *machine)
{
    (void)number;
    (void)machine;
    int interrupted_errno = errno;
    const void *sampled = origin->si_code == SI_TIMER ? origin->si_value.sival_ptr : NULL;
    for (KeelAlarm *alarm = open_alarms; alarm; alarm = alarm->next) {
        alarm->handler(alarm->context, alarm == sampled);
    }
    errno = interrupted_errno;
}

static void catch_signal(void)
{
    struct sigaction action = {.sa_sigaction = call_handlers, .sa_flags = SA_RESTART | SA_SIGINFO};
    sigaction(ALARM_SIGNAL, &action, NULL);
    // Whoever started the process may have blocked it.
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, ALARM_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
}

static bool start_timer(timer_t *timer, clockid_t clock, long nanoseconds, KeelAlarm *sampled)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = ALARM_SIGNAL,
        .sigev_value.sival_ptr = sampled,
    };
    event._sigev_un._tid = gettid(); // glibc has no better name for it before 2.41
    if (timer_create(clock, &event, timer) != 0) {
        return false;
    }
    struct timespec period = {.tv_nsec = nanoseconds};
    timer_settime(*timer, 0, &(struct itimerspec){period, period}, NULL);
    return true;
}

static KeelAlarm *open_alarm(KeelMemory *memory, KeelAlarmHandler *handler, void *context)
{
    KeelAlarm *alarm = keel_allocate(memory, sizeof *alarm);
    catch_signal();
    if (!alarm ||
        !start_timer(&alarm->tick_timer, CLOCK_THREAD_CPUTIME_ID, TICK_NANOSECONDS, NULL)) {
        keel_free(alarm);
        return NULL;
    }
    alarm->handler = handler;
    alarm->context = context;
    alarm->thread = pthread_self();
    alarm->next = open_alarms;
    open_alarms = alarm;
    return alarm;
}

static bool set_sampling(KeelAlarm *alarm, bool is_on)
{
    if (alarm->is_sampling) {
        timer_delete(alarm->sample_timer);
    }
    alarm->is_sampling =
        is_on && start_timer(&alarm->sample_timer, CLOCK_MONOTONIC, SAMPLE_NANOSECONDS, alarm);
    return alarm->is_sampling == is_on;
}

static void close_alarm(KeelAlarm *alarm)
{
    set_sampling(alarm, false);
    timer_delete(alarm->tick_timer);
    KeelAlarm *_Atomic *link = &open_alarms;
    while (*link != alarm) {
        link = &(*link)->next;
    }
    *link = alarm->next;
    keel_free(alarm);
}

static void ring(KeelAlarm *alarm)
{
    pthread_kill(alarm->thread, ALARM_SIGNAL);
}

static double cpu_seconds(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

KeelWatchdog host_watchdog(void)
{
    // For Keel's own tests, which cannot spend 10 s on every endless loop.
    const char *limit = getenv("KEEL_TEST_FRAME_LIMIT");
    return (KeelWatchdog){
        .open = open_alarm,
        .close = close_alarm,
        .ring = ring,
        .set_sampling = set_sampling,
        .cpu_seconds = cpu_seconds,
        .stop_is_asked = signals_stop_is_asked,
        .frame_limit = limit ? strtod(limit, NULL) : 0,
    };
}
