// A glob becomes a list of steps, and a match follows every way through them at once. A step that
// takes no character only ever leads forwards, so one pass finds all that can be reached.
#include "core/base/glob.h"

#include <string.h>
#include <utf8proc.h>

enum StepKind {
    STEP_CHARACTER,
    STEP_ANY,
    STEP_STAR,
    STEP_DOUBLE_STAR,
    STEP_FOLDERS, // `**` before a slash, which it may skip
    STEP_SET,     // followed by its ranges
    STEP_NOT_SET,
    STEP_RANGE,
    STEP_FORK, // on to both the next step and the other
    STEP_JUMP,
    STEP_END,
};

enum { STEP_LIMIT = 2 * KEEL_GLOB_LIMIT + 1, LAST_CHARACTER = 0x10ffff };

typedef struct Parser {
    const char *text;
    const char *at;
    KeelGlob *glob;
    KeelError *error;
} Parser;

// A byte that is not UTF-8 counts as a character of its own.
static int32_t take_character(const char **at)
{
    utf8proc_int32_t code = (unsigned char)**at;
    utf8proc_ssize_t size = 1;
    if (code > 0x7f) {
        size = utf8proc_iterate((const utf8proc_uint8_t *)*at, -1, &code);
    }
    if (size < 1) {
        code = LAST_CHARACTER + (unsigned char)**at;
        size = 1;
    }
    *at += size;
    return code;
}

static bool take(Parser *parser, char wanted)
{
    if (*parser->at != wanted) {
        return false;
    }
    parser->at++;
    return true;
}

static KeelGlobStep *add_step(Parser *parser, enum StepKind kind)
{
    KeelGlobStep *step = &parser->glob->steps[parser->glob->count++];
    *step = (KeelGlobStep){.kind = (uint16_t)kind};
    return step;
}

static KeelStatus fail_unclosed(const Parser *parser, char opening, char closing)
{
    return keel_fail(
        parser->error, KEEL_INVALID,
        "the glob '%.200s' has a '%c' with no '%c'; write [%c] for the character itself",
        parser->text, opening, closing, opening);
}

static void parse_stars(Parser *parser)
{
    size_t stars = strspn(parser->at, "*");
    parser->at += stars;
    if (stars == 1) {
        add_step(parser, STEP_STAR);
    } else {
        add_step(parser, *parser->at == '/' ? STEP_FOLDERS : STEP_DOUBLE_STAR);
    }
}

// A `]` that comes first, and a `-` that comes first or last, are members like any other.
static KeelStatus parse_set(Parser *parser)
{
    bool is_negated = take(parser, '!') || take(parser, '^');
    KeelGlobStep *set = add_step(parser, is_negated ? STEP_NOT_SET : STEP_SET);
    do {
        if (*parser->at == '\0') {
            return fail_unclosed(parser, '[', ']');
        }
        KeelGlobStep *range = add_step(parser, STEP_RANGE);
        range->low = take_character(&parser->at);
        range->high = range->low;
        if (parser->at[0] == '-' && parser->at[1] != ']' && parser->at[1] != '\0') {
            parser->at++;
            range->high = take_character(&parser->at);
        }
        if (range->high < range->low) {
            return keel_fail(parser->error, KEEL_INVALID,
                             "the glob '%.200s' has a range that runs backwards; write it as in "
                             "[a-z]",
                             parser->text);
        }
        set->other++;
    } while (!take(parser, ']'));
    return KEEL_OK;
}

static KeelStatus parse_sequence(Parser *parser, const char *endings);

static KeelStatus parse_choices(Parser *parser)
{
    KeelGlob *glob = parser->glob;
    KeelGlobStep *last_jump = NULL;
    for (;;) {
        KeelGlobStep *fork = add_step(parser, STEP_FORK);
        fork->other = glob->count;
        KeelStatus status = parse_sequence(parser, ",}");
        if (status != KEEL_OK) {
            return status;
        }
        // Each choice leaves by way of the next one's exit, so no list of exits is needed.
        if (last_jump) {
            last_jump->other = glob->count;
        }
        if (!take(parser, ',')) {
            return take(parser, '}') ? KEEL_OK : fail_unclosed(parser, '{', '}');
        }
        last_jump = add_step(parser, STEP_JUMP);
        fork->other = glob->count;
    }
}

static KeelStatus parse_sequence(Parser *parser, const char *endings)
{
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && *parser->at != '\0' && !strchr(endings, *parser->at)) {
        if (*parser->at == '*') {
            parse_stars(parser);
        } else if (take(parser, '?')) {
            add_step(parser, STEP_ANY);
        } else if (take(parser, '[')) {
            status = parse_set(parser);
        } else if (take(parser, '{')) {
            status = parse_choices(parser);
        } else {
            add_step(parser, STEP_CHARACTER)->low = take_character(&parser->at);
        }
    }
    return status;
}

bool keel_is_glob(const char *text)
{
    return strpbrk(text, "*?[{") != NULL;
}

KeelStatus keel_glob_parse(const char *text, KeelGlob *glob, KeelError *error)
{
    if (strlen(text) > KEEL_GLOB_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "the glob '%.40s...' is longer than %d bytes", text,
                         KEEL_GLOB_LIMIT);
    }
    Parser parser = {.text = text, .at = text, .glob = glob, .error = error};
    glob->count = 0;
    KeelStatus status = parse_sequence(&parser, "");
    add_step(&parser, STEP_END);
    return status;
}

// Adds the steps that can be reached without taking a character.
static void spread(const KeelGlob *glob, bool *reached, bool at_name_start)
{
    for (size_t i = 0; i < glob->count; i++) {
        if (!reached[i]) {
            continue;
        }
        const KeelGlobStep *step = &glob->steps[i];
        switch (step->kind) {
        case STEP_FOLDERS:
            reached[i + 1] = true;
            reached[i + 2] |= at_name_start;
            break;
        case STEP_STAR:
        case STEP_DOUBLE_STAR:
            reached[i + 1] = true;
            break;
        case STEP_FORK:
            reached[i + 1] = true;
            reached[step->other] = true;
            break;
        case STEP_JUMP:
            reached[step->other] = true;
            break;
        default:
            break;
        }
    }
}

static bool set_accepts(const KeelGlobStep *set, int32_t code)
{
    bool is_member = false;
    for (size_t i = 1; i <= set->other; i++) {
        is_member |= code >= set[i].low && code <= set[i].high;
    }
    return code != '/' && is_member == (set->kind == STEP_SET);
}

// Where a step leads when it takes the character, or NULL if it does not take it.
static const KeelGlobStep *follow(const KeelGlobStep *step, int32_t code)
{
    switch (step->kind) {
    case STEP_CHARACTER:
        return code == step->low ? step + 1 : NULL;
    case STEP_ANY:
        return code != '/' ? step + 1 : NULL;
    case STEP_STAR:
        return code != '/' ? step : NULL;
    case STEP_DOUBLE_STAR:
    case STEP_FOLDERS:
        return step;
    case STEP_SET:
    case STEP_NOT_SET:
        return set_accepts(step, code) ? step + 1 + step->other : NULL;
    default:
        return NULL;
    }
}

// Goes backwards, so that a step reached by this character does not take it too.
static bool advance(const KeelGlob *glob, bool *reached, int32_t code)
{
    bool is_alive = false;
    for (size_t i = glob->count; i-- > 0;) {
        const KeelGlobStep *next = reached[i] ? follow(&glob->steps[i], code) : NULL;
        reached[i] = false;
        if (next) {
            reached[next - glob->steps] = true;
            is_alive = true;
        }
    }
    return is_alive;
}

// False as soon as no way is left.
static bool run(const KeelGlob *glob, const char *text, bool *reached)
{
    memset(reached, 0, glob->count * sizeof *reached);
    reached[0] = true;
    spread(glob, reached, true);
    while (*text != '\0') {
        int32_t code = take_character(&text);
        if (!advance(glob, reached, code)) {
            return false;
        }
        spread(glob, reached, code == '/');
    }
    return true;
}

bool keel_glob_matches(const KeelGlob *glob, const char *text)
{
    bool reached[STEP_LIMIT];
    return run(glob, text, reached) && reached[glob->count - 1];
}

bool keel_glob_may_start_with(const KeelGlob *glob, const char *start)
{
    bool reached[STEP_LIMIT];
    return run(glob, start, reached);
}
