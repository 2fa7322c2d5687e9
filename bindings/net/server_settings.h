// Settings with `scope = "server"`, which have the server's values on its clients.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature server_settings_feature;
