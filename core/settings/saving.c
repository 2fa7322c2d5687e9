#include "core/settings/saving.h"

#include "core/base/log.h"

#include <math.h>

// Seconds. The delay doubles with each failure.
static const double FIRST_RETRY = 1;
static const double LONGEST_RETRY = 30;

KeelStatus keel_settings_save_to(KeelSettings *settings, KeelLayer target, KeelError *error)
{
    if (target == KEEL_LAYER_PROJECT && settings->options.is_zipped) {
        return keel_fail(error, KEEL_REFUSED,
                         "cannot save to the project, because %s is a zip; run the game's folder",
                         settings->options.game_path);
    }
    settings->target = target;
    return KEEL_OK;
}

KeelStatus keel_settings_save(KeelSettings *settings, KeelError *error)
{
    KeelStore *project = &settings->stores[KEEL_LAYER_PROJECT];
    KeelStore *user = &settings->stores[KEEL_LAYER_USER];
    KeelStatus status = keel_store_save(project, NULL, error);
    KeelStatus user_status = keel_store_save(user, project, status == KEEL_OK ? error : NULL);
    status = status == KEEL_OK ? user_status : status;
    if (status == KEEL_OK) {
        settings->save_at = INFINITY;
        settings->retry_delay = 0;
        settings->save_failure.message[0] = '\0';
    } else {
        settings->retry_delay = fmin(fmax(2 * settings->retry_delay, FIRST_RETRY), LONGEST_RETRY);
        settings->save_at = keel_now(settings->options.platform) + settings->retry_delay;
    }
    return status;
}

void keel_settings_update(KeelSettings *settings)
{
    const KeelPlatform *platform = settings->options.platform;
    if (isinf(settings->save_at) || keel_now(platform) < settings->save_at) {
        return;
    }
    bool had_failed = settings->save_failure.message[0] != '\0';
    KeelError error;
    if (keel_settings_save(settings, &error) == KEEL_OK) {
        if (had_failed) {
            keel_log(&platform->output, settings->memory, KEEL_LOG_INFO, NULL,
                     "the settings are saved now");
        }
    } else if (strcmp(error.message, settings->save_failure.message) != 0) {
        settings->save_failure = error;
        keel_log(&platform->output, settings->memory, KEEL_LOG_ERROR, NULL,
                 "cannot save the settings, and will keep trying: %s", error.message);
    }
}
