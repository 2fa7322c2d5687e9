#include "core/packages/ignore.h"

#include "core/base/encoding.h"
#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/packages/index.h"

typedef struct Rule {
    const char *pattern;
    KeelGlob glob;
    bool keeps;       // it began with !
    bool is_anchored; // it is a path from the top, not a name at any depth
    bool wants_folder;
} Rule;

static char *trim(char *line)
{
    line += strspn(line, " \t");
    size_t size = strlen(line);
    while (size > 0 && strchr(" \t", line[size - 1])) {
        line[--size] = '\0';
    }
    return line;
}

// The rule borrows the line, which it changes.
static KeelStatus parse_rule(char *line, Rule *rule, KeelError *error)
{
    rule->keeps = *line == '!';
    line += rule->keeps;
    for (char *slash = line; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    rule->wants_folder = keel_text_ends_with(line, "/");
    if (rule->wants_folder) {
        line[strlen(line) - 1] = '\0';
    }
    rule->is_anchored = strchr(line, '/') != NULL;
    line += keel_text_starts_with(line, "./");
    rule->pattern = line + (*line == '/');
    return keel_glob_parse(rule->pattern, &rule->glob, error);
}

// Whether the rule names the file or a folder above it. `key` is the folded path.
static bool covers(const Rule *rule, const char *key)
{
    // Folding may make a path up to three times as long.
    char part[3 * KEEL_PATH_LIMIT + 1];
    for (const char *name = key;;) {
        const char *end = name + strcspn(name, "/");
        const char *start = rule->is_anchored ? key : name;
        size_t size = (size_t)(end - start);
        if (size >= sizeof part || (*end == '\0' && rule->wants_folder)) {
            return false;
        }
        memcpy(part, start, size);
        part[size] = '\0';
        if (strcmp(part, rule->pattern) == 0 || keel_glob_matches(&rule->glob, part)) {
            return true;
        }
        if (*end == '\0') {
            return false;
        }
        name = end + 1;
    }
}

static KeelStatus apply_line(char *line, const KeelFileList *list, bool *is_ignored,
                             KeelError *error)
{
    if (*line == '\0' || *line == '#') {
        return KEEL_OK;
    }
    Rule rule;
    KeelStatus status = parse_rule(line, &rule, error);
    for (size_t i = 0; status == KEEL_OK && i < list->count; i++) {
        if (covers(&rule, list->items[i]->key)) {
            is_ignored[i] = !rule.keeps;
        }
    }
    return status;
}

static KeelStatus apply_lines(char *text, const char *location, const KeelFileList *list,
                              bool *is_ignored, KeelError *error)
{
    for (size_t number = 1; text && *text != '\0'; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + keel_text_starts_with(end, "\r\n");
        *end = '\0';
        KeelError reason;
        KeelStatus status = apply_line(trim(text), list, is_ignored, &reason);
        if (status != KEEL_OK) {
            return keel_fail(error, status, "%s:%zu: %s", location, number, reason.message);
        }
        text = next;
    }
    return KEEL_OK;
}

static KeelStatus read_folded(const KeelBuffer *text, const char *location, KeelBuffer *folded,
                              KeelError *error)
{
    KeelBuffer decoded = {.memory = text->memory};
    KeelBuffer repaired = {.memory = text->memory};
    KeelEncoding encoding;
    KeelError reason;
    KeelStatus status =
        keel_encoding_read(keel_buffer_text(text), text->size, &encoding, &decoded, &reason);
    keel_encoding_repair(&repaired, keel_buffer_text(&decoded), decoded.size);
    keel_text_fold(folded, keel_buffer_text(&repaired), repaired.size);
    if (status != KEEL_OK) {
        keel_error_set(error, "%s: %s", location, reason.message);
    } else if (repaired.failed || folded->failed) {
        status = keel_fail_memory(error);
    }
    keel_buffer_free(&decoded);
    keel_buffer_free(&repaired);
    return status;
}

KeelStatus keel_ignore_apply(const KeelBuffer *text, const char *location, KeelFileList *list,
                             KeelError *error)
{
    bool *is_ignored = keel_allocate(text->memory, (list->count + 1) * sizeof *is_ignored);
    if (!is_ignored) {
        return keel_fail_memory(error);
    }
    KeelBuffer folded = {.memory = text->memory};
    KeelStatus status = read_folded(text, location, &folded, error);
    if (status == KEEL_OK) {
        status = apply_lines(folded.bytes, location, list, is_ignored, error);
    }
    if (status == KEEL_OK) {
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++) {
            if (!is_ignored[i]) {
                list->items[kept++] = list->items[i];
            }
        }
        list->count = kept;
    }
    keel_buffer_free(&folded);
    keel_free(is_ignored);
    return status;
}
