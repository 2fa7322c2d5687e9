#include "core/net/server_time.h"

#include "core/net/motion.h"
#include "core/schedule/clock.h"

void keel_server_time_hear(KeelServerTime *time, double server_time, double own_time)
{
    time->heard_difference = server_time - own_time;
    time->has_heard = true;
}

void keel_server_time_advance(KeelServerTime *time, KeelSmoothing smoothing, double own_time,
                              double seconds)
{
    double change = time->heard_difference - time->difference;
    if (!time->has_begun || fabs(change) > smoothing.snap_threshold) {
        time->difference = time->heard_difference;
        time->now = own_time + time->difference;
        time->has_begun = time->has_heard;
        return;
    }
    time->difference += change * fmin(smoothing.speed * seconds, 1);
    time->now = fmax(time->now, own_time + time->difference);
    // Where it had to wait, the rest of the change is still to be made.
    time->difference = time->now - own_time;
}

void keel_write_clock_report(KeelBuffer *out, const KeelClockReport *report)
{
    keel_write_unsigned(out, (uint64_t)report->frame);
    keel_write_double(out, report->time);
    keel_write_float(out, (float)report->rate);
    keel_write_double(out, report->scale);
    keel_write_flag(out, report->is_paused);
}

KeelClockReport keel_read_clock_report(KeelReader *reader)
{
    KeelClockReport report = {.frame = keel_read_frame(reader)};
    report.time = keel_read_double(reader);
    report.rate = keel_read_float(reader);
    report.scale = keel_read_double(reader);
    report.is_paused = keel_read_flag(reader);
    if (report.time < 0 || report.rate <= 0 || report.rate > KEEL_RATE_LIMIT || report.scale < 0 ||
        report.scale > KEEL_SCALE_LIMIT) {
        reader->failed = true;
    }
    return report;
}
