#include "host/console/display.h"

#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

// Some terminals take erasing from the top left corner for a new page, so it starts a column in.
#define ERASE_BELOW "\r\033[K\033[C\033[J\r"
#define CLEAR_SCREEN "\033[H\033[2J"
#define MARK_PASTES "\033[?2004h"
#define UNMARK_PASTES "\033[?2004l"

enum { UNFINISHED_LIMIT = 1 << 16, LIST_LIMIT = 120, LIST_GAP = 2 };

typedef struct Place {
    int row;
    int column;
} Place;

// Follows escaped text across the screen, a character at a time.
typedef struct Walk {
    const char *next;
    int width;
    Place at;    // of the last character
    Place after; // where it left the cursor
} Walk;

static struct winsize screen_size(void)
{
    struct winsize size = {0};
    bool is_known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row;
    return is_known ? size : (struct winsize){.ws_row = 24, .ws_col = 80};
}

static void step(Walk *walk)
{
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)walk->next, -1, &code);
    walk->next += size > 0 ? size : 1;
    int cells = utf8proc_charwidth(code);
    bool wraps = walk->after.column + cells > walk->width;
    walk->at = wraps ? (Place){walk->after.row + 1, 0} : walk->after;
    walk->after = code == '\n' ? (Place){walk->at.row + 1, 0}
                               : (Place){walk->at.row, walk->at.column + cells};
}

// Takes every character that starts within `size` bytes.
static Walk walk_over(const char *text, size_t size, int width)
{
    Walk walk = {.next = text, .width = width};
    while (walk.next < text + size) {
        step(&walk);
    }
    return walk;
}

static int cells_of(const char *text, size_t size)
{
    return walk_over(text, size, INT32_MAX).after.column;
}

static void move_cursor(int count, char direction)
{
    if (count > 0) {
        printf("\033[%d%c", count, direction);
    }
}

// Measured afresh, since a terminal that is resized wraps its lines anew.
static void erase_foot(Display *display)
{
    KeelBuffer *foot = &display->foot;
    if (foot->size > 0) {
        move_cursor(walk_over(foot->bytes, foot->size, screen_size().ws_col).at.row, 'A');
        fputs(ERASE_BELOW, stdout);
    }
    keel_buffer_free(foot);
}

static const char *color_of(const char *line)
{
    if (keel_text_starts_with(line, "error:")) {
        return "1;31";
    }
    return keel_text_starts_with(line, "warning:") ? "1;33" : NULL;
}

static void finish_line(Display *display)
{
    KeelBuffer escaped = {.memory = display->memory};
    keel_text_escape(&escaped, keel_buffer_text(&display->unfinished), display->unfinished.size);
    const char *line = keel_buffer_text(&escaped);
    const char *color = display->has_color ? color_of(line) : NULL;
    erase_foot(display);
    if (color) {
        int label_size = (int)strcspn(line, ":") + 1;
        printf("\033[%sm%.*s\033[0m", color, label_size, line);
        line += label_size;
    }
    puts(line);
    keel_buffer_free(&escaped);
    keel_buffer_free(&display->unfinished);
}

static void start_line(Display *display)
{
    if (display->unfinished.size > 0) {
        finish_line(display);
    }
}

void display_write(Display *display, const char *text, size_t size)
{
    for (const char *end = memchr(text, '\n', size); end; end = memchr(text, '\n', size)) {
        keel_buffer_append(&display->unfinished, text, (size_t)(end - text));
        finish_line(display);
        size -= (size_t)(end - text) + 1;
        text = end + 1;
    }
    keel_buffer_append(&display->unfinished, text, size);
    if (display->unfinished.size > UNFINISHED_LIMIT) {
        finish_line(display);
    }
}

void display_say(Display *display, const char *format, ...)
{
    KeelBuffer text = {.memory = display->memory};
    va_list arguments;
    va_start(arguments, format);
    keel_buffer_format_list(&text, format, arguments);
    va_end(arguments);
    start_line(display);
    display_write(display, keel_buffer_text(&text), text.size);
    start_line(display);
    keel_buffer_free(&text);
}

void display_list(Display *display, const char *names)
{
    const char *shown[LIST_LIMIT];
    int count = 0;
    int hidden = 0;
    int widest = 0;
    for (const char *name = names; *name; name += strcspn(name, "\n") + 1) {
        if (count == LIST_LIMIT) {
            hidden++;
            continue;
        }
        int cells = cells_of(name, strcspn(name, "\n"));
        widest = cells > widest ? cells : widest;
        shown[count++] = name;
    }
    int columns = (screen_size().ws_col + LIST_GAP) / (widest + LIST_GAP);
    int rows = columns > 1 ? (count + columns - 1) / columns : count;
    for (int row = 0; row < rows; row++) {
        KeelBuffer line = {.memory = display->memory};
        for (int i = row; i < count; i += rows) {
            size_t size = strcspn(shown[i], "\n");
            int gap = i + rows < count ? widest + LIST_GAP - cells_of(shown[i], size) : 0;
            keel_buffer_format(&line, "%.*s%*s", (int)size, shown[i], gap, "");
        }
        display_say(display, "%s", keel_buffer_text(&line));
        keel_buffer_free(&line);
    }
    if (hidden > 0) {
        display_say(display, "and %d more", hidden);
    }
}

// Escaped, with the second prompt after each newline, and with spaces for tabs.
static void append_typed(const Display *display, KeelBuffer *out, const char *text, size_t size)
{
    KeelBuffer escaped = {.memory = display->memory};
    keel_text_escape(&escaped, text, size);
    int indent = cells_of(keel_buffer_text(&display->name), display->name.size);
    for (const char *byte = keel_buffer_text(&escaped); *byte; byte++) {
        if (*byte == '\n') {
            keel_buffer_format(out, "\n%*s> ", indent, ">");
        } else if (*byte == '\t') {
            keel_buffer_append_text(out, "    ");
        } else {
            keel_buffer_append_byte(out, *byte);
        }
    }
    keel_buffer_free(&escaped);
}

// Returns the cursor's offset. A space ends its line, so that there is a character under it.
static size_t append_draft(const Display *display, KeelBuffer *out, const Draft *draft)
{
    const char *text = keel_buffer_text(&draft->text);
    append_typed(display, out, keel_buffer_text(&display->name), display->name.size);
    keel_buffer_append_text(out, "> ");
    append_typed(display, out, text, draft->cursor);
    size_t cursor = out->size;
    if (text[draft->cursor] == '\0' || text[draft->cursor] == '\n') {
        keel_buffer_append_byte(out, ' ');
    }
    append_typed(display, out, text + draft->cursor, draft->text.size - draft->cursor);
    if (draft->search.size > 0) {
        keel_buffer_append_byte(out, '\n');
        append_typed(display, out, draft->search.bytes, draft->search.size);
    }
    return cursor;
}

static size_t compose_foot(const Display *display, KeelBuffer *out, const Draft *draft)
{
    if (display->unfinished.size > 0) {
        append_typed(display, out, display->unfinished.bytes, display->unfinished.size);
        keel_buffer_append_byte(out, '\n');
    }
    if (display->progress.is_active) {
        progress_line_compose(out, &display->progress);
        keel_buffer_append_byte(out, '\n');
    }
    if (draft) {
        return append_draft(display, out, draft);
    }
    keel_buffer_append_byte(out, ' ');
    return out->size - 1;
}

// Rows that have scrolled away cannot be erased, so no more than a screenful is drawn.
static void draw_foot(Display *display, const char *text, size_t cursor)
{
    struct winsize screen = screen_size();
    Walk to_cursor = walk_over(text, cursor + 1, screen.ws_col);
    int first_row = to_cursor.at.row < screen.ws_row ? 0 : to_cursor.at.row - screen.ws_row + 1;
    const char *start = text;
    const char *end = text;
    int last_row = 0;
    for (Walk walk = {.next = text, .width = screen.ws_col}; *walk.next;) {
        step(&walk);
        if (walk.after.row >= first_row + screen.ws_row) {
            break;
        }
        start = walk.at.row < first_row ? walk.next : start;
        end = walk.next;
        last_row = walk.after.row;
    }
    printf("%.*s\r", (int)(end - start), start);
    move_cursor(last_row - to_cursor.at.row, 'A');
    move_cursor(to_cursor.at.column, 'C');
    keel_buffer_append(&display->foot, start, (size_t)(to_cursor.next - start));
}

void display_draw(Display *display, const Draft *draft)
{
    KeelBuffer foot = {.memory = display->memory};
    size_t cursor = compose_foot(display, &foot, draft);
    erase_foot(display);
    if (!foot.failed) {
        draw_foot(display, foot.bytes, cursor);
    }
    keel_buffer_free(&foot);
    (void)fflush(stdout);
}

void display_keep(Display *display, const Draft *draft, const char *mark)
{
    KeelBuffer kept = {.memory = display->memory};
    Draft at_end = {.text = draft->text, .cursor = draft->text.size};
    int size = (int)append_draft(display, &kept, &at_end);
    start_line(display);
    erase_foot(display);
    printf("%.*s%s\n", size, keel_buffer_text(&kept), mark);
    keel_buffer_free(&kept);
}

void display_clear(Display *display)
{
    keel_buffer_free(&display->foot);
    fputs(CLEAR_SCREEN, stdout);
}

void display_set_active(Display *display, bool is_active)
{
    erase_foot(display);
    fputs(is_active ? MARK_PASTES : UNMARK_PASTES, stdout);
    (void)fflush(stdout);
}

Display display_open(Host *host)
{
    // A line at a time would flicker.
    (void)setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    Display display = {
        .memory = host->memory,
        .has_color = host->output.has_color,
        .name.memory = host->memory,
        .unfinished.memory = host->memory,
        .progress = progress_line_make(host->memory, true),
        .foot.memory = host->memory,
    };
    display_set_active(&display, true);
    return display;
}

void display_close(Display *display)
{
    start_line(display);
    display_set_active(display, false);
    progress_line_free(&display->progress);
    keel_buffer_free(&display->name);
    keel_buffer_free(&display->unfinished);
}
