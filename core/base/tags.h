// Dotted names such as "Team.Red", compared without regard to the case of ASCII letters.
#pragma once

#include "core/base/status.h"

#include <stdbool.h>
#include <stddef.h>

enum { KEEL_TAG_LIMIT = 255 }; // bytes

// The channels on which Keel itself speaks.
#define KEEL_TAG_SETTINGS_CHANGED "Keel.Message.Settings.Changed"
#define KEEL_TAG_HOLD_CHANGED "Keel.Message.Loading.HoldChanged"

// A tag is one or more parts joined by dots. No part is empty or has a space or control character.
KeelStatus keel_tag_check(const char *tag, size_t size, KeelError *error);

// Whether `tag` is `parent` or lies below it: "A.B.C" matches "A.B", and "A.BC" does not.
bool keel_tag_matches(const char *tag, const char *parent);
