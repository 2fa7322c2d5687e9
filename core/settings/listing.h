// Pages of settings as text, for where no screen shows them.
#pragma once

#include "core/settings/pages.h"

// Appends the page of that name, or with NULL all of them. The text is safe in a terminal.
void keel_pages_list(const KeelPages *pages, const char *page, KeelBuffer *out);
