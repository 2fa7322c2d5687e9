#include "host/console/editor.h"

#include "core/base/array.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "host/console/history_file.h"
#include "host/console/libedit.h"
#include "host/console/statement.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>
#include <wchar.h>

struct Editor {
    Libedit libedit;
    EditorHooks hooks;
    EditLine *line;
    FILE *nowhere; // takes what libedit draws
    History *history;
    int history_file;
    Draft draft;
    bool is_entered;
    bool is_pasting;
};

// libedit's callbacks get no context but through the library, which only the context can reach.
static Editor *open_editor;

static void append_wide(KeelBuffer *out, const wchar_t *start, const wchar_t *end)
{
    for (; start < end; start++) {
        utf8proc_uint8_t bytes[4];
        keel_buffer_append(out, bytes, (size_t)utf8proc_encode_char(*start, bytes));
    }
}

static const wchar_t *line_start(const LineInfoW *info, const wchar_t *place)
{
    while (place > info->buffer && place[-1] != L'\n') {
        place--;
    }
    return place;
}

static const wchar_t *line_end(const LineInfoW *info, const wchar_t *place)
{
    while (place < info->lastchar && *place != L'\n') {
        place++;
    }
    return place;
}

// While it searches, libedit adds a line such as "bck:text", with "?" for ":" if nothing matches.
static bool is_search_line(const LineInfoW *info, const wchar_t *last)
{
    return last > info->cursor && info->lastchar - last >= 4 && wcschr(L":?", last[3]) &&
           (wcsncmp(last, L"bck", 3) == 0 || wcsncmp(last, L"fwd", 3) == 0);
}

const Draft *editor_draft(Editor *editor)
{
    const LineInfoW *info = editor->libedit.el_wline(editor->line);
    Draft *draft = &editor->draft;
    keel_buffer_free(&draft->text);
    keel_buffer_free(&draft->search);
    const wchar_t *end = info->lastchar;
    const wchar_t *last = line_start(info, end);
    if (is_search_line(info, last)) {
        keel_buffer_append_text(&draft->search, last[3] == L':' ? "search: " : "not found: ");
        append_wide(&draft->search, last + 4, end);
        end = last - 1;
    }
    const wchar_t *cursor = info->cursor < end ? info->cursor : end;
    append_wide(&draft->text, info->buffer, cursor);
    draft->cursor = draft->text.size;
    append_wide(&draft->text, cursor, end);
    return draft;
}

void editor_replace(Editor *editor, size_t size, const char *text)
{
    const Draft *draft = editor_draft(editor);
    int characters = 0;
    for (size_t back = 1; back <= size && back <= draft->cursor; back++) {
        characters += !keel_is_inside_character(draft->text.bytes[draft->cursor - back]);
    }
    editor->libedit.el_deletestr(editor->line, characters);
    editor->libedit.el_insertstr(editor->line, text);
}

static void move_to(Editor *editor, const wchar_t *place)
{
    const LineInfoW *info = editor->libedit.el_wline(editor->line);
    editor->libedit.el_cursor(editor->line, (int)(place - info->cursor));
}

static void enter(Editor *editor, const LineInfoW *info)
{
    editor->is_entered = !statement_is_unfinished(&editor_draft(editor)->text);
    if (!editor->is_entered) {
        move_to(editor, line_end(info, info->cursor));
        editor->libedit.el_insertstr(editor->line, "\n");
    }
}

static void break_line(Editor *editor, const LineInfoW *info)
{
    (void)info;
    editor->libedit.el_insertstr(editor->line, "\n");
}

static void tab(Editor *editor, const LineInfoW *info)
{
    const wchar_t *start = line_start(info, info->cursor);
    bool is_indenting = start > info->buffer && start + wcsspn(start, L" \t") >= info->cursor;
    if (editor->is_pasting || is_indenting) {
        editor->libedit.el_insertstr(editor->line, editor->is_pasting ? "\t" : "  ");
    } else {
        editor->hooks.complete(editor->hooks.context);
    }
}

// Keeps the column, if the line that holds `place` is long enough.
static void move_to_line(Editor *editor, const LineInfoW *info, const wchar_t *place)
{
    ptrdiff_t column = info->cursor - line_start(info, info->cursor);
    const wchar_t *start = line_start(info, place);
    const wchar_t *end = line_end(info, place);
    move_to(editor, column < end - start ? start + column : end);
}

// At the end of a recalled statement, Up goes on through the history.
static void up(Editor *editor, const LineInfoW *info)
{
    const wchar_t *start = line_start(info, info->cursor);
    bool is_browsing =
        info->cursor == info->lastchar && !statement_is_unfinished(&editor_draft(editor)->text);
    if (start == info->buffer || is_browsing) {
        editor->libedit.el_push(editor->line, "\x10"); // Ctrl-P
    } else {
        move_to_line(editor, info, start - 1);
    }
}

static void down(Editor *editor, const LineInfoW *info)
{
    const wchar_t *end = line_end(info, info->cursor);
    if (end == info->lastchar) {
        editor->libedit.el_push(editor->line, "\x0e"); // Ctrl-N
    } else {
        move_to_line(editor, info, end + 1);
    }
}

static void home(Editor *editor, const LineInfoW *info)
{
    move_to(editor, line_start(info, info->cursor));
}

static void end(Editor *editor, const LineInfoW *info)
{
    move_to(editor, line_end(info, info->cursor));
}

static void clear_screen(Editor *editor, const LineInfoW *info)
{
    (void)info;
    editor->hooks.clear_screen(editor->hooks.context);
}

static void start_paste(Editor *editor, const LineInfoW *info)
{
    (void)info;
    editor->is_pasting = true;
}

static void end_paste(Editor *editor, const LineInfoW *info)
{
    (void)info;
    editor->is_pasting = false;
}

// Defines the function by which libedit calls an action.
#define KEY_FUNCTION(action)                                                                       \
    static unsigned char key_##action(EditLine *line, wint_t key)                                  \
    {                                                                                              \
        (void)key;                                                                                 \
        action(open_editor, open_editor->libedit.el_wline(line));                                  \
        return open_editor->is_entered ? CC_NEWLINE : CC_NORM;                                     \
    }

KEY_FUNCTION(enter)
KEY_FUNCTION(break_line)
KEY_FUNCTION(tab)
KEY_FUNCTION(up)
KEY_FUNCTION(down)
KEY_FUNCTION(home)
KEY_FUNCTION(end)
KEY_FUNCTION(clear_screen)
KEY_FUNCTION(start_paste)
KEY_FUNCTION(end_paste)

static const struct {
    const wchar_t *name;
    unsigned char (*function)(EditLine *line, wint_t key); // NULL for libedit's own
    const wchar_t *keys[5];
} bindings[] = {
    {L"keel-enter", key_enter, {L"^M", L"^J"}},
    {L"keel-break-line", key_break_line, {L"\\e^M"}},
    {L"keel-tab", key_tab, {L"^I"}},
    {L"keel-up", key_up, {L"\\e[A", L"\\eOA"}},
    {L"keel-down", key_down, {L"\\e[B", L"\\eOB"}},
    {L"keel-home", key_home, {L"^A", L"\\e[H", L"\\eOH", L"\\e[1~"}},
    {L"keel-end", key_end, {L"^E", L"\\e[F", L"\\eOF", L"\\e[4~"}},
    {L"keel-clear-screen", key_clear_screen, {L"^L"}},
    {L"keel-start-paste", key_start_paste, {L"\\e[200~"}},
    {L"keel-end-paste", key_end_paste, {L"\\e[201~"}},
    {L"em-inc-search-prev", NULL, {L"^R"}},
    {L"ed-delete-prev-word", NULL, {L"^W"}},
    {L"ed-delete-next-char", NULL, {L"\\e[3~"}},
    {L"ed-prev-word", NULL, {L"\\e[1;5D", L"\\e[1;3D"}},
    {L"em-next-word", NULL, {L"\\e[1;5C", L"\\e[1;3C"}},
    {L"ed-ignore", NULL, {L"\\e[2~", L"\\e[5~", L"\\e[6~", L"\\e[Z"}},
};

static int read_key(EditLine *line, wchar_t *key)
{
    (void)line;
    int32_t code = open_editor->hooks.read_key(open_editor->hooks.context);
    *key = code < 0 ? L'\0' : code;
    return code >= 0;
}

static void configure(Editor *editor)
{
    const Libedit *libedit = &editor->libedit;
    EditLine *line = editor->line;
    libedit->el_set(line, EL_EDITOR, "emacs");
    libedit->el_wset(line, EL_GETCFN, read_key);
    libedit->el_set(line, EL_HIST, libedit->history, editor->history);

    // Between statements too, what is typed is not echoed, and Ctrl-C is a key like any other.
    libedit->el_set(line, EL_SETTY, "-d", "-isig", "-icrnl", "-inlcr", NULL);
    libedit->el_set(line, EL_SETTY, "-x", "-isig", "-icrnl", "-icanon", "-echo", NULL);

    for (size_t i = 0; i < KEEL_COUNT(bindings); i++) {
        if (bindings[i].function) {
            libedit->el_wset(line, EL_ADDFN, bindings[i].name, L"", bindings[i].function);
        }
        for (const wchar_t *const *keys = bindings[i].keys; *keys; keys++) {
            libedit->el_wset(line, EL_BIND, *keys, bindings[i].name, NULL);
        }
    }
}

// False if it repeats the one before.
static bool remember(Editor *editor, const char *statement)
{
    HistEvent event;
    return editor->libedit.history(editor->history, &event, H_ENTER, statement) > 0;
}

static void load_history(Editor *editor, Host *host)
{
    HistEvent event;
    editor->libedit.history(editor->history, &event, H_SETSIZE, HISTORY_LIMIT);
    editor->libedit.history(editor->history, &event, H_SETUNIQUE, 1);
    KeelBuffer stored = {.memory = host->memory};
    KeelError error;
    editor->history_file = history_file_open(host, &stored, &error);
    if (editor->history_file < 0) {
        keel_log(&host->platform.output, host->memory, KEEL_LOG_WARNING, NULL,
                 "the history will not be kept: %s", error.message);
    }
    for (size_t at = 0; at < stored.size; at += strlen(stored.bytes + at) + 1) {
        remember(editor, stored.bytes + at);
    }
    keel_buffer_free(&stored);
}

static KeelStatus start(Editor *editor, KeelError *error)
{
    KeelStatus status = libedit_load(&editor->libedit, error);
    if (status != KEEL_OK) {
        return status;
    }
    // Scripts are UTF-8 whatever the user's locale is.
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        (void)setlocale(LC_CTYPE, "");
    }
    editor->nowhere = fopen("/dev/null", "we");
    editor->history = editor->libedit.history_init();
    if (editor->nowhere && editor->history) {
        editor->line = editor->libedit.el_init_fd("keel", stdin, editor->nowhere, editor->nowhere,
                                                  STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
    }
    return editor->line ? KEEL_OK : keel_fail_memory(error);
}

Editor *editor_open(Host *host, EditorHooks hooks)
{
    Editor *editor = keel_allocate(host->memory, sizeof *editor);
    if (!editor) {
        output_error(&host->output, "not enough memory");
        return NULL;
    }
    editor->hooks = hooks;
    editor->history_file = -1;
    editor->draft = (Draft){.text.memory = host->memory, .search.memory = host->memory};
    KeelError error;
    if (start(editor, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        editor_close(editor);
        return NULL;
    }
    open_editor = editor;
    load_history(editor, host);
    configure(editor);
    return editor;
}

void editor_close(Editor *editor)
{
    if (editor->line) {
        editor->libedit.el_end(editor->line);
    }
    if (editor->history) {
        editor->libedit.history_end(editor->history);
    }
    if (editor->nowhere) {
        (void)fclose(editor->nowhere);
    }
    if (editor->history_file >= 0) {
        close(editor->history_file);
    }
    keel_buffer_free(&editor->draft.text);
    keel_buffer_free(&editor->draft.search);
    keel_free(editor);
}

const Draft *editor_read(Editor *editor)
{
    int count = 0;
    editor->is_entered = false;
    editor->libedit.el_wgets(editor->line, &count);
    if (!editor->is_entered) {
        editor->is_pasting = false;
        return NULL;
    }
    const char *statement = keel_buffer_text(&editor->draft.text);
    if (!statement_is_blank(statement) && remember(editor, statement)) {
        history_file_add(editor->history_file, statement);
    }
    return &editor->draft;
}
