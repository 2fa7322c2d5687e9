// A backtracking machine. It steps through the pattern, and leaves a mark on a trail wherever it
// has another choice or something to undo. When a step fails, it takes up the newest mark.
#include "core/pattern/pattern.h"

#include <ctype.h>
#include <string.h>

enum { TRAIL_LIMIT = 199 }; // where Lua calls a pattern too complex
enum { WORK_BETWEEN_POLLS = 1 << 14 };

typedef enum MarkKind { OPENED, CLOSED, GREEDY, LAZY } MarkKind;

typedef struct Mark {
    MarkKind kind;
    int capture;          // CLOSED: which one
    const char *item;     // what repeats
    const char *suffix;   // the byte after that
    const char *shortest; // GREEDY: where the fewest repeats end
    const char *at;       // where the repeats end in the present try
} Mark;

// A step gives KEEL_MATCH_FOUND to go on, KEEL_MATCH_NONE to go back, or a fault.
typedef struct Machine {
    KeelMatcher *matcher;
    const char *at;   // in the subject
    const char *next; // in the pattern
    int depth;
    Mark *trail;
} Machine;

// False if the search is to stop.
static inline bool spend(KeelMatcher *matcher, ptrdiff_t work)
{
    matcher->credit -= work;
    if (matcher->credit >= 0) {
        return true;
    }
    matcher->credit = WORK_BETWEEN_POLLS;
    return !matcher->should_stop(matcher->context);
}

static inline bool is_in_class(unsigned char byte, unsigned char letter)
{
    bool is_wanted = letter >= 'a'; // a capital names the complement
    switch (letter | ('a' - 'A')) {
    case 'a':
        return (isalpha(byte) != 0) == is_wanted;
    case 'c':
        return (iscntrl(byte) != 0) == is_wanted;
    case 'd':
        return (isdigit(byte) != 0) == is_wanted;
    case 'g':
        return (isgraph(byte) != 0) == is_wanted;
    case 'l':
        return (islower(byte) != 0) == is_wanted;
    case 'p':
        return (ispunct(byte) != 0) == is_wanted;
    case 's':
        return (isspace(byte) != 0) == is_wanted;
    case 'u':
        return (isupper(byte) != 0) == is_wanted;
    case 'w':
        return (isalnum(byte) != 0) == is_wanted;
    case 'x':
        return (isxdigit(byte) != 0) == is_wanted;
    case 'z':
        return (byte == 0) == is_wanted;
    default:
        return byte == letter;
    }
}

// `set` is at its '[', and `end` is past its ']'.
static bool is_in_set(unsigned char byte, const char *set, const char *end)
{
    bool is_negated = set[1] == '^';
    const unsigned char *member = (const unsigned char *)set + 1 + is_negated;
    const unsigned char *bracket = (const unsigned char *)end - 1;
    bool is_member = false;
    while (!is_member && member < bracket) {
        if (member[0] == '%') {
            is_member = is_in_class(byte, member[1]);
            member += 2;
        } else if (bracket - member > 2 && member[1] == '-') {
            is_member = byte >= member[0] && byte <= member[2];
            member += 3;
        } else {
            is_member = byte == member[0];
            member += 1;
        }
    }
    return is_member != is_negated;
}

// An item stands for one byte: a literal, a dot, a class or a set.
static inline bool accepts(const KeelMatcher *matcher, const char *at, const char *item,
                           const char *end)
{
    if (at == matcher->subject_end) {
        return false;
    }
    if (end - item == 1) {
        return *item == *at || *item == '.';
    }
    return *item == '%' ? is_in_class((unsigned char)*at, (unsigned char)item[1])
                        : is_in_set((unsigned char)*at, item, end);
}

// Past the ']', or NULL. The first member may itself be a ']'.
static const char *find_set_end(const char *set, const char *pattern_end)
{
    ptrdiff_t size = pattern_end - set;
    ptrdiff_t first = size > 1 && set[1] == '^' ? 2 : 1;
    for (ptrdiff_t i = first; i < size; i += set[i] == '%' ? 2 : 1) {
        if (set[i] == ']' && i > first) {
            return set + i + 1;
        }
    }
    return NULL;
}

static inline KeelMatch leave_mark(Machine *machine, Mark mark)
{
    if (machine->depth == TRAIL_LIMIT) {
        return KEEL_MATCH_TOO_COMPLEX;
    }
    machine->trail[machine->depth++] = mark;
    return KEEL_MATCH_FOUND;
}

// Takes all the repeats that it can after the first, to give them back one by one.
static inline KeelMatch take_repeats(Machine *machine, const char *item, const char *suffix)
{
    KeelMatcher *matcher = machine->matcher;
    const char *shortest = machine->at + (*suffix == '+');
    const char *at = machine->at + 1;
    while (*suffix != '?' && accepts(matcher, at, item, suffix)) {
        if (!spend(matcher, suffix - item)) {
            return KEEL_MATCH_STOPPED;
        }
        at++;
    }
    machine->at = at;
    return leave_mark(machine, (Mark){GREEDY, 0, item, suffix, shortest, at});
}

static inline KeelMatch step_item(Machine *machine, const char *end)
{
    KeelMatcher *matcher = machine->matcher;
    const char *item = machine->next;
    if (!spend(matcher, end - item)) {
        return KEEL_MATCH_STOPPED;
    }
    int suffix = end < matcher->pattern_end ? (unsigned char)*end : 0;
    bool may_be_absent = suffix == '*' || suffix == '-' || suffix == '?';
    bool has_suffix = may_be_absent || suffix == '+';
    machine->next = end + has_suffix;
    if (!accepts(matcher, machine->at, item, end)) {
        return may_be_absent ? KEEL_MATCH_FOUND : KEEL_MATCH_NONE;
    }
    if (!has_suffix) {
        machine->at++;
        return KEEL_MATCH_FOUND;
    }
    if (suffix == '-') {
        return leave_mark(machine, (Mark){LAZY, 0, item, end, NULL, machine->at});
    }
    return take_repeats(machine, item, end);
}

static inline KeelMatch step_open(Machine *machine)
{
    KeelMatcher *matcher = machine->matcher;
    if (matcher->capture_count == KEEL_PATTERN_CAPTURES) {
        return KEEL_MATCH_TOO_MANY_CAPTURES;
    }
    bool is_position = matcher->pattern_end - machine->next > 1 && machine->next[1] == ')';
    matcher->captures[matcher->capture_count++] =
        (KeelCapture){machine->at, is_position ? machine->at : NULL, is_position};
    machine->next += 1 + is_position;
    return leave_mark(machine, (Mark){.kind = OPENED});
}

static inline KeelMatch step_close(Machine *machine)
{
    KeelCapture *captures = machine->matcher->captures;
    int index = machine->matcher->capture_count - 1;
    while (index >= 0 && captures[index].end) {
        index--;
    }
    if (index < 0) {
        return KEEL_MATCH_BAD_CLOSE;
    }
    captures[index].end = machine->at;
    machine->next++;
    return leave_mark(machine, (Mark){.kind = CLOSED, .capture = index});
}

static inline KeelMatch step_balance(Machine *machine)
{
    KeelMatcher *matcher = machine->matcher;
    if (matcher->pattern_end - machine->next < 4) {
        return KEEL_MATCH_BAD_BALANCE;
    }
    char opener = machine->next[2];
    char closer = machine->next[3];
    machine->next += 4;
    if (machine->at == matcher->subject_end || *machine->at++ != opener) {
        return KEEL_MATCH_NONE;
    }
    for (ptrdiff_t open = 1; open > 0; machine->at++) {
        if (machine->at == matcher->subject_end) {
            return KEEL_MATCH_NONE;
        }
        if (!spend(matcher, 1)) {
            return KEEL_MATCH_STOPPED;
        }
        open += *machine->at == closer ? -1 : *machine->at == opener;
    }
    return KEEL_MATCH_FOUND;
}

static inline KeelMatch step_frontier(Machine *machine)
{
    KeelMatcher *matcher = machine->matcher;
    const char *set = machine->next + 2;
    if (set == matcher->pattern_end || *set != '[') {
        return KEEL_MATCH_BAD_FRONTIER;
    }
    const char *end = find_set_end(set, matcher->pattern_end);
    if (!end) {
        return KEEL_MATCH_OPEN_SET;
    }
    if (!spend(matcher, end - set)) {
        return KEEL_MATCH_STOPPED;
    }
    unsigned char before = machine->at > matcher->subject ? (unsigned char)machine->at[-1] : 0;
    unsigned char after = machine->at < matcher->subject_end ? (unsigned char)*machine->at : 0;
    machine->next = end;
    bool is_frontier = is_in_set(after, set, end) && !is_in_set(before, set, end);
    return is_frontier ? KEEL_MATCH_FOUND : KEEL_MATCH_NONE;
}

static inline KeelMatch step_reference(Machine *machine)
{
    KeelMatcher *matcher = machine->matcher;
    int number = machine->next[1] - '0';
    if (number == 0 || number > matcher->capture_count || !matcher->captures[number - 1].end) {
        matcher->bad_reference = number;
        return KEEL_MATCH_BAD_REFERENCE;
    }
    KeelCapture capture = matcher->captures[number - 1];
    ptrdiff_t size = capture.end - capture.start;
    if (!spend(matcher, size + 1)) {
        return KEEL_MATCH_STOPPED;
    }
    if (capture.is_position || matcher->subject_end - machine->at < size ||
        memcmp(capture.start, machine->at, (size_t)size) != 0) {
        return KEEL_MATCH_NONE;
    }
    machine->at += size;
    machine->next += 2;
    return KEEL_MATCH_FOUND;
}

static inline KeelMatch step(Machine *machine)
{
    const char *pattern_end = machine->matcher->pattern_end;
    const char *end = machine->next + 1;
    switch (*machine->next) {
    case '(':
        return step_open(machine);
    case ')':
        return step_close(machine);
    case '$':
        if (end == pattern_end) {
            machine->next = end;
            return machine->at == machine->matcher->subject_end ? KEEL_MATCH_FOUND
                                                                : KEEL_MATCH_NONE;
        }
        break;
    case '[':
        end = find_set_end(machine->next, pattern_end);
        break;
    case '%':
        if (end == pattern_end) {
            return KEEL_MATCH_LONE_ESCAPE;
        }
        if (*end == 'b') {
            return step_balance(machine);
        }
        if (*end == 'f') {
            return step_frontier(machine);
        }
        if (*end >= '0' && *end <= '9') {
            return step_reference(machine);
        }
        end++;
        break;
    default:
        break;
    }
    return end ? step_item(machine, end) : KEEL_MATCH_OPEN_SET;
}

// Moves a mark to its next choice. Without one, undoes what the mark stands for and gives false.
static inline bool choose_again(Machine *machine, Mark *mark)
{
    KeelMatcher *matcher = machine->matcher;
    if (mark->kind == GREEDY && mark->at > mark->shortest) {
        mark->at--;
        machine->depth -= *mark->suffix == '?'; // its last choice, which Lua does not count
        return true;
    }
    if (mark->kind == LAZY && accepts(matcher, mark->at, mark->item, mark->suffix)) {
        mark->at++;
        return true;
    }
    if (mark->kind == OPENED) {
        matcher->capture_count--;
    } else if (mark->kind == CLOSED) {
        matcher->captures[mark->capture].end = NULL;
    }
    return false;
}

static inline KeelMatch go_back(Machine *machine)
{
    for (; machine->depth > 0; machine->depth--) {
        Mark *mark = &machine->trail[machine->depth - 1];
        if (choose_again(machine, mark)) {
            machine->at = mark->at;
            machine->next = mark->suffix + 1;
            bool goes_on = spend(machine->matcher, mark->suffix - mark->item);
            return goes_on ? KEEL_MATCH_FOUND : KEEL_MATCH_STOPPED;
        }
    }
    return KEEL_MATCH_NONE;
}

static inline KeelMatch run(Machine *machine)
{
    KeelMatch result = KEEL_MATCH_FOUND;
    while (result == KEEL_MATCH_FOUND && machine->next < machine->matcher->pattern_end) {
        result = step(machine);
        if (result == KEEL_MATCH_NONE) {
            result = go_back(machine);
        }
    }
    return result;
}

KeelMatch keel_pattern_search(KeelMatcher *matcher, const char *from, bool is_anchored,
                              const char *refused_end)
{
    Mark trail[TRAIL_LIMIT];
    for (const char *start = from;; start++) {
        Machine machine = {matcher, start, matcher->pattern, 0, trail};
        matcher->capture_count = 0;
        KeelMatch result = spend(matcher, 1) ? run(&machine) : KEEL_MATCH_STOPPED;
        if (result == KEEL_MATCH_FOUND && machine.at != refused_end) {
            matcher->whole = (KeelCapture){start, machine.at, false};
            return result;
        }
        if (result != KEEL_MATCH_FOUND && result != KEEL_MATCH_NONE) {
            return result;
        }
        if (is_anchored || start == matcher->subject_end) {
            return KEEL_MATCH_NONE;
        }
    }
}

KeelMatch keel_pattern_search_plain(KeelMatcher *matcher, const char *from)
{
    ptrdiff_t size = matcher->pattern_end - matcher->pattern;
    matcher->capture_count = 0;
    for (const char *start = from; matcher->subject_end - start >= size; start++) {
        if (size > 0) {
            size_t places = (size_t)(matcher->subject_end - start - size) + 1;
            start = memchr(start, *matcher->pattern, places);
        }
        if (!start) {
            break;
        }
        if (memcmp(start, matcher->pattern, (size_t)size) == 0) {
            matcher->whole = (KeelCapture){start, start + size, false};
            return KEEL_MATCH_FOUND;
        }
        if (!spend(matcher, size)) {
            return KEEL_MATCH_STOPPED;
        }
    }
    return KEEL_MATCH_NONE;
}
