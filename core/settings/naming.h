// The rules that give a block its short name and its topic. They go by whole words, in any case.
#pragma once

#include "core/base/buffer.h"

// Where `phrase` first stands in `text` as whole words, or NULL.
const char *keel_naming_find(const char *text, const char *phrase);

// Whether a package's title makes it an extra: "Quest HUD Bridge".
bool keel_naming_is_bridge(const char *title);

// Appends `name` without the page's name and the word "Bridge", which may leave nothing.
void keel_naming_shorten(KeelBuffer *out, const char *name, const char *page);

// The topic that the words of a name give, or NULL.
const char *keel_naming_topic(const char *name);
