// The layer by which a server's settings hold on a client. It lies above the client's own values,
// which stay as they are, and it is never saved. Values travel as the text that a file would hold.
#pragma once

#include "core/settings/settings.h"

// Appends the setting's "PACKAGE:BLOCK.KEY".
void keel_setting_append_name(const KeelSetting *setting, KeelBuffer *name);

// Takes the server's text for the setting of that name; both are strings. It counts for a shared
// block only, also for one that is defined later. A change is queued for the caller to announce.
// KEEL_TOO_LARGE once all the texts together pass the size of one value.
KeelStatus keel_settings_impose(KeelSettings *settings, KeelValue name, KeelValue text,
                                KeelError *error);

// Brings the client's own values back, as changes to announce.
KeelStatus keel_settings_lift(KeelSettings *settings, KeelError *error);

// Puts the server's value, if it gave one, into owned layers that have none. A text that does not
// suit the setting is ignored, with a warning. False when out of memory.
bool keel_setting_read_server_layer(const KeelSetting *setting, KeelLayers *layers);
