#include "host/cli/command_line.h"

#include "host/cli/commands.h"
#include "host/cli/flags.h"
#include "host/cli/net_flags.h"

#include <ctype.h>

typedef struct Reader {
    CommandLine *line;
    char **next;
    char **end;
    KeelError *error;
} Reader;

// A negative number is a value.
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

static KeelStatus read_flag(Reader *reader, const char *word)
{
    size_t name_size = strcspn(word, "=");
    const Flag *flag = flag_find(reader->line->command, word, name_size, reader->error);
    if (!flag) {
        return KEEL_INVALID;
    }
    const char *value = word[name_size] == '=' ? word + name_size + 1 : NULL;
    if (value && !flag->value_name) {
        return keel_fail(reader->error, KEEL_INVALID, "%s takes no value", flag->name);
    }
    if (!value && flag->is_value_optional) {
        return flag->read(reader->line, flag, NULL, reader->error);
    }
    if (!value && flag->value_name && reader->next < reader->end && !is_flag(*reader->next)) {
        value = *reader->next++;
    }
    if (flag->value_name && (!value || *value == '\0')) {
        return keel_fail(reader->error, KEEL_INVALID, "%s needs a value: %s%c%s", flag->name,
                         flag->name, flag->is_value_optional ? '=' : ' ', flag->value_name);
    }
    return flag->read(reader->line, flag, value, reader->error);
}

static KeelStatus read_word(Reader *reader, const char *word)
{
    CommandLine *line = reader->line;
    if (is_flag(word)) {
        return read_flag(reader, word);
    }
    if (!line->command) {
        line->command = command_find(word, reader->error);
        return line->command ? KEEL_OK : KEEL_INVALID;
    }
    line->plain_count++;
    return words_add(line, &line->operands, word, reader->error);
}

KeelStatus command_line_read(CommandLine *line, KeelMemory *memory, int count, char **words,
                             KeelError *error)
{
    *line = (CommandLine){.memory = memory};
    Reader reader = {.line = line, .next = words, .end = words + count, .error = error};
    bool has_seen_dashes = false;
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && reader.next < reader.end) {
        const char *word = *reader.next++;
        if (has_seen_dashes) {
            status = words_add(line, &line->operands, word, error);
        } else if (strcmp(word, "--") == 0) {
            has_seen_dashes = true;
        } else {
            status = read_word(&reader, word);
        }
    }
    return status == KEEL_OK ? net_flags_check(&line->net, error) : status;
}

void command_line_free(CommandLine *line)
{
    keel_array_free(&line->operands);
    keel_array_free(&line->mods);
    keel_array_free(&line->statements);
    keel_array_free(&line->setting_overrides);
    keel_array_free(&line->luaunit_flags);
}

KeelStatus words_add(CommandLine *line, Words *words, const char *word, KeelError *error)
{
    return keel_array_push(line->memory, words, word) ? KEEL_OK : keel_fail_memory(error);
}

TextList words_from(const Words *words, size_t first)
{
    if (first >= words->count) {
        return (TextList){0};
    }
    return (TextList){.items = words->items + first, .count = words->count - first};
}
