#include "core/base/ini_edit.h"

#include "core/base/ini_line.h"
#include "core/base/list.h"

typedef struct Change {
    KeelIniEdit edit;
    KeelLink link;
    const KeelIniLine *last_entry; // NULL if the file lacks the key
    char key[];                    // folded
} Change;

typedef struct Section {
    const char *spelling;
    KeelLink link;
    KeelList changes; // in the order of their edits
    KeelMap changes_by_key;
    const KeelIniLine *last_line; // NULL if the file lacks the section
    char name[];                  // folded
} Section;

// The edits by section and key, and the text of the new file so far.
typedef struct Editor {
    const KeelIni *ini;
    KeelList sections;
    KeelMap sections_by_name;
    KeelBuffer folded;
    KeelBuffer text;
    bool lacks_line_end;
    bool is_below_text; // the last line is not empty
} Editor;

// Finds the struct of that name, or puts a zeroed one there whose folded name is at `offset`.
static void *open_named(Editor *editor, KeelMap *map, const char *name, size_t offset)
{
    KeelBuffer *folded = &editor->folded;
    keel_buffer_truncate(folded, 0);
    keel_ini_fold(folded, name);
    if (folded->failed) {
        return NULL;
    }
    char *named = keel_map_get(map, keel_buffer_text(folded), folded->size);
    if (named) {
        return named;
    }
    named = keel_allocate(folded->memory, offset + folded->size + 1);
    if (!named) {
        return NULL;
    }
    memcpy(named + offset, keel_buffer_text(folded), folded->size);
    if (!keel_map_put(folded->memory, map, named + offset, folded->size, named)) {
        keel_free(named);
        return NULL;
    }
    return named;
}

static bool note_edit(Editor *editor, KeelIniEdit edit)
{
    Section *section =
        open_named(editor, &editor->sections_by_name, edit.section, offsetof(Section, name));
    if (!section) {
        return false;
    }
    if (!section->spelling) {
        section->spelling = edit.section;
        keel_list_append(&editor->sections, &section->link);
    }
    Change *change = open_named(editor, &section->changes_by_key, edit.key, offsetof(Change, key));
    if (!change) {
        return false;
    }
    change->edit = edit;
    keel_list_append(&section->changes, &change->link);
    return true;
}

static Section *section_named(const Editor *editor, const char *name)
{
    return keel_map_get(&editor->sections_by_name, name, strlen(name));
}

static Change *change_to(const Section *section, const KeelIniLine *line)
{
    bool may_change = section && line->kind == KEEL_INI_ENTRY;
    return may_change ? keel_map_get(&section->changes_by_key, line->key, strlen(line->key)) : NULL;
}

static void find_lines(const KeelIni *ini, Section *section)
{
    const KeelIniLine *line = keel_ini_section(ini, section->name);
    for (; line; line = line->next_in_section) {
        Change *change = change_to(section, line);
        if (change) {
            change->last_entry = line;
        }
        section->last_line = line;
    }
}

static const char *usual_line_end(const KeelIni *ini)
{
    return ini->lines.count > 0 && *ini->lines.items[0].end ? ini->lines.items[0].end : "\n";
}

// Returns the buffer to write the line to.
static KeelBuffer *begin_line(Editor *editor)
{
    if (editor->lacks_line_end) {
        keel_buffer_append_text(&editor->text, usual_line_end(editor->ini));
    }
    editor->is_below_text = true;
    return &editor->text;
}

static void end_line(Editor *editor, const char *end)
{
    keel_buffer_append_text(&editor->text, end);
    editor->lacks_line_end = *end == '\0';
}

static void copy_line(Editor *editor, const char *text, const char *end)
{
    keel_buffer_append_text(begin_line(editor), text);
    end_line(editor, end);
    editor->is_below_text = *text != '\0';
}

static void append_indentation(KeelBuffer *out, const KeelIniLine *like)
{
    if (like) {
        keel_buffer_append(out, like->text, strspn(like->text, " \t"));
    }
}

static void keep_only_comment(Editor *editor, const KeelIniLine *line)
{
    const char *comment = keel_ini_line_comment(line);
    if (*comment) {
        KeelBuffer *out = begin_line(editor);
        append_indentation(out, line);
        keel_buffer_append_text(out, comment);
        end_line(editor, line->end);
    }
}

static void rewrite_entry(Editor *editor, const KeelIniLine *line, KeelIniEdit edit)
{
    KeelBuffer *out = begin_line(editor);
    keel_buffer_append(out, line->text, line->value_start);
    keel_ini_line_append_value(out, edit.value, edit.size);

    // Some comments are comments only behind quotes; this mark makes one anywhere.
    const char *rest = line->text + line->value_stop;
    const char *comment = keel_ini_line_comment(line);
    keel_buffer_append(out, rest, (size_t)(comment - rest));
    keel_buffer_append_text(out, *comment && comment == rest ? " " : "");
    bool is_unclear = (comment[0] == '#' && comment[1] >= '0' && comment[1] <= '9') ||
                      (comment[0] == '/' && comment[2] != ' ');
    keel_buffer_format(out, "%s%s", is_unclear ? "; " : "", comment);
    end_line(editor, line->end);
}

static bool is_addition(const Change *change)
{
    return change->edit.value && !change->last_entry;
}

static bool has_additions(const Section *section)
{
    for (KeelLink *link = section->changes.first; link; link = link->next) {
        if (is_addition(KEEL_CONTAINER(link, Change, link))) {
            return true;
        }
    }
    return false;
}

static void add_entries(Editor *editor, const Section *section)
{
    for (KeelLink *link = section->changes.first; link; link = link->next) {
        const Change *change = KEEL_CONTAINER(link, Change, link);
        if (is_addition(change)) {
            KeelBuffer *out = begin_line(editor);
            append_indentation(out, section->last_line);
            keel_buffer_format(out, "%s = ", change->edit.key);
            keel_ini_line_append_value(out, change->edit.value, change->edit.size);
            end_line(editor, usual_line_end(editor->ini));
        }
    }
}

static void add_section(Editor *editor, const Section *section)
{
    const char *end = usual_line_end(editor->ini);
    if (editor->is_below_text) {
        copy_line(editor, "", end);
    }
    keel_buffer_format(begin_line(editor), "[%s]", section->spelling);
    end_line(editor, end);
    add_entries(editor, section);
}

static bool holds_value(const KeelIniLine *line, KeelIniEdit edit)
{
    return line->value_size == edit.size && memcmp(line->value, edit.value, edit.size) == 0;
}

static void write_line(Editor *editor, const KeelIniLine *line)
{
    const Section *section = section_named(editor, line->section);
    const Change *change = change_to(section, line);
    if (change && !change->edit.value) {
        keep_only_comment(editor, line);
    } else if (change && change->last_entry == line && !holds_value(line, change->edit)) {
        rewrite_entry(editor, line, change->edit);
    } else {
        copy_line(editor, line->text, line->end);
    }
    if (section && section->last_line == line) {
        add_entries(editor, section);
    }
}

// The first entries above all sections go to the very top, or below a file of mere comments.
static void write_file(Editor *editor)
{
    const KeelIni *ini = editor->ini;
    const Section *top = section_named(editor, "");
    bool is_top_new = top && !top->last_line;
    bool has_only_comments = ini->sections.count == 0;
    if (is_top_new && !has_only_comments) {
        add_entries(editor, top);
    }
    for (size_t i = 0; i < ini->lines.count; i++) {
        write_line(editor, &ini->lines.items[i]);
    }
    if (is_top_new && has_only_comments) {
        add_entries(editor, top);
    }
    for (KeelLink *link = editor->sections.first; link; link = link->next) {
        const Section *section = KEEL_CONTAINER(link, Section, link);
        if (section != top && !section->last_line && has_additions(section)) {
            add_section(editor, section);
        }
    }
}

static bool write_edited(Editor *editor, const KeelIniEdit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!note_edit(editor, edits[i])) {
            return false;
        }
    }
    for (KeelLink *link = editor->sections.first; link; link = link->next) {
        find_lines(editor->ini, KEEL_CONTAINER(link, Section, link));
    }
    write_file(editor);
    return !editor->text.failed;
}

static void close_editor(Editor *editor)
{
    for (KeelLink *link = editor->sections.first; link; link = link->next) {
        keel_map_free_with_values(&KEEL_CONTAINER(link, Section, link)->changes_by_key);
    }
    keel_map_free_with_values(&editor->sections_by_name);
    keel_buffer_free(&editor->folded);
    keel_buffer_free(&editor->text);
}

KeelStatus keel_ini_edit(KeelIni *ini, const KeelIniEdit *edits, size_t count)
{
    Editor editor = {.ini = ini, .folded.memory = ini->memory, .text.memory = ini->memory};
    KeelIni edited = {.memory = ini->memory, .encoding = ini->encoding};
    bool is_done = write_edited(&editor, edits, count) &&
                   keel_ini_read_lines(&edited, keel_buffer_text(&editor.text));
    close_editor(&editor);
    if (!is_done) {
        return KEEL_NO_MEMORY;
    }
    keel_ini_free(ini);
    *ini = edited;
    return KEEL_OK;
}
