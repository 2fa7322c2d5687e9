// The connections of one server or one client, over a transport. To send, see connection.h.
#pragma once

#include "core/net/connection.h"
