#include "host/console/prompt.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "host/console/display.h"
#include "host/console/statement.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

enum { KEY_INTERRUPT = 'C' - '@', KEY_END = 'D' - '@', KEY_QUIT = '\\' - '@' };
enum { KEY_SUSPEND = 'Z' - '@', THROB_MILLISECONDS = 100, LONGEST_CHARACTER = 4 };

typedef enum Activity { GREETING, EDITING, COMPLETING, RUNNING } Activity;

typedef struct Prompt {
    Client *client;
    Display display;
    Editor *editor;
    Activity activity;
    bool is_leaving;
    int completions_asked;

    KeelBuffer keys; // typed ahead
    size_t keys_taken;
    int32_t last_key;

    struct termios shell_modes;
    struct termios own_modes;
} Prompt;

static bool is_over(const Prompt *prompt)
{
    return prompt->is_leaving || prompt->client->is_closed;
}

// In whole characters.
static size_t common_prefix_size(const char *candidates)
{
    size_t size = strcspn(candidates, "\n");
    for (const char *other = candidates; *other; other += strcspn(other, "\n") + 1) {
        size_t same = 0;
        while (same < size && other[same] == candidates[same]) {
            same++;
        }
        size = same;
    }
    while (size > 0 && keel_is_inside_character(candidates[size])) {
        size--;
    }
    return size;
}

// Adds what all candidates share, or else lists them.
static void offer(Prompt *prompt, const KeelConsoleFrame *frame)
{
    size_t cursor = editor_draft(prompt->editor)->cursor;
    size_t size = strlen(frame->text);
    if (size == 0 || frame->text[size - 1] != '\n' || frame->number > cursor) {
        return;
    }
    size_t typed_size = cursor - frame->number;
    size_t common_size = common_prefix_size(frame->text);
    if (common_size <= typed_size && common_size + 1 < size) {
        display_list(&prompt->display, frame->text);
        return;
    }
    char *common = keel_copy_bytes(prompt->display.memory, frame->text, common_size);
    if (common) {
        editor_replace(prompt->editor, typed_size, common);
    }
    keel_free(common);
}

static void finish_request(Prompt *prompt, const KeelConsoleFrame *frame)
{
    if (*frame->name) {
        keel_buffer_free(&prompt->display.name);
        keel_buffer_append_text(&prompt->display.name, frame->name);
    }
    prompt->activity = EDITING;
}

static void hear(Prompt *prompt, const KeelConsoleFrame *frame)
{
    Display *display = &prompt->display;
    switch (frame->kind) {
    case KEEL_CONSOLE_HELLO:
        finish_request(prompt, frame);
        display_say(display, "%s (process %u): type Lua, or :help. Ctrl-D %s.", frame->name,
                    frame->number, prompt->client->link.is_own ? "ends the game" : "detaches");
        break;
    case KEEL_CONSOLE_PRINTED:
    case KEEL_CONSOLE_OUTPUT:
        display_write(display, frame->text, frame->size);
        break;
    case KEEL_CONSOLE_RESULT:
        if (frame->size > 0) {
            display_say(display, "%s", frame->text);
        }
        finish_request(prompt, frame);
        break;
    case KEEL_CONSOLE_ERROR:
    case KEEL_CONSOLE_INCOMPLETE:
        display_say(display, "error: %s", frame->size ? frame->text : "unfinished statement");
        finish_request(prompt, frame);
        break;
    case KEEL_CONSOLE_CANDIDATES:
        if (--prompt->completions_asked == 0 && prompt->activity == COMPLETING) {
            offer(prompt, frame);
            prompt->activity = EDITING;
        }
        break;
    default:
        break;
    }
}

// A pipe that has ended is not polled again.
static size_t read_pipe(int *descriptor, void *bytes, size_t capacity)
{
    ssize_t size = read(*descriptor, bytes, capacity);
    if (size <= 0) {
        *descriptor = -1;
    }
    return size > 0 ? (size_t)size : 0;
}

static void read_output(Prompt *prompt)
{
    char bytes[1 << 16];
    size_t size = read_pipe(&prompt->client->link.output, bytes, sizeof bytes);
    display_write(&prompt->display, bytes, size);
}

static void read_progress(Prompt *prompt)
{
    ProgressRecord records[128];
    size_t size = read_pipe(&prompt->client->link.progress, records, sizeof records);
    if (size >= sizeof *records) {
        const ProgressRecord *last = &records[size / sizeof *records - 1];
        progress_line_set(&prompt->display.progress, last->is_active ? last->text : NULL,
                          last->fraction);
    }
}

static void drop_keys(Prompt *prompt, size_t count)
{
    prompt->keys_taken = count;
    if (count == prompt->keys.size) {
        keel_buffer_free(&prompt->keys);
        prompt->keys_taken = 0;
    }
}

static void interrupt(Prompt *prompt)
{
    if (prompt->activity == RUNNING) {
        client_send(prompt->client, KEEL_CONSOLE_INTERRUPT, NULL, 0, NULL);
        drop_keys(prompt, prompt->keys.size);
    } else if (prompt->activity == GREETING) {
        prompt->is_leaving = true;
    } else {
        drop_keys(prompt, prompt->keys.size);
        keel_buffer_append_byte(&prompt->keys, KEY_INTERRUPT);
        prompt->activity = EDITING;
    }
}

static void suspend(Prompt *prompt)
{
    display_set_active(&prompt->display, false);
    tcgetattr(STDIN_FILENO, &prompt->own_modes);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &prompt->shell_modes);
    kill(0, SIGTSTP);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &prompt->own_modes);
    display_set_active(&prompt->display, true);
}

// The keys that a terminal would turn into signals act at once. The rest wait their turn.
static void read_keys(Prompt *prompt)
{
    char bytes[BUFSIZ];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    prompt->is_leaving |= size <= 0;
    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] == KEY_INTERRUPT && prompt->activity != EDITING) {
            interrupt(prompt);
        } else if (bytes[i] == KEY_SUSPEND) {
            suspend(prompt);
        } else if (bytes[i] == KEY_QUIT) {
            prompt->is_leaving = true;
        } else if (bytes[i] != '\0') {
            keel_buffer_append_byte(&prompt->keys, bytes[i]);
        }
    }
}

static void read_signal(Prompt *prompt)
{
    int number = client_take_signal(prompt->client);
    if (number == SIGINT) {
        interrupt(prompt);
    } else if (is_stop_signal(number)) {
        prompt->is_leaving = true;
    }
}

static void read_frames(Prompt *prompt)
{
    client_receive(prompt->client);
    for (KeelConsoleFrame frame; client_next_frame(prompt->client, &frame);) {
        hear(prompt, &frame);
    }
}

// Brings the screen up to date, and waits for something to happen.
static void wait_once(Prompt *prompt)
{
    // The game's own output comes before the answer that followed it.
    static void (*const readers[])(Prompt *) = {read_output, read_progress, read_frames, read_keys,
                                                read_signal};
    const Client *client = prompt->client;
    struct pollfd sources[] = {
        {.fd = client->link.output, .events = POLLIN},
        {.fd = client->link.progress, .events = POLLIN},
        {.fd = client->link.socket, .events = POLLIN},
        {.fd = STDIN_FILENO, .events = POLLIN},
        {.fd = client->signals, .events = POLLIN},
    };
    bool has_draft = prompt->activity == EDITING || prompt->activity == COMPLETING;
    display_draw(&prompt->display, has_draft ? editor_draft(prompt->editor) : NULL);
    poll(sources, KEEL_COUNT(sources),
         prompt->display.progress.is_active ? THROB_MILLISECONDS : -1);
    for (size_t i = 0; i < KEEL_COUNT(sources); i++) {
        if (sources[i].revents) {
            readers[i](prompt);
        }
    }
}

// -1 until a whole character has come. Bytes that are not UTF-8 are dropped.
static int32_t take_key(Prompt *prompt)
{
    while (prompt->keys.size > 0) {
        const utf8proc_uint8_t *next = (utf8proc_uint8_t *)prompt->keys.bytes + prompt->keys_taken;
        size_t left = prompt->keys.size - prompt->keys_taken;
        utf8proc_int32_t key = -1;
        utf8proc_ssize_t size = utf8proc_iterate(next, (utf8proc_ssize_t)left, &key);
        if (size < 0 && left < LONGEST_CHARACTER && next[left - 1] >= 0x80) {
            break;
        }
        drop_keys(prompt, prompt->keys_taken + (size > 0 ? (size_t)size : 1));
        bool ends_crlf = key == '\n' && prompt->last_key == '\r';
        prompt->last_key = key;
        if (size > 0 && !ends_crlf) {
            return key;
        }
    }
    return -1;
}

// An Escape that ends a search is used up. If it starts a key such as an arrow, it comes again.
static void keep_sequence_whole(Prompt *prompt, int32_t key)
{
    if (key == '\033' && prompt->keys_taken > 0 && editor_draft(prompt->editor)->search.size > 0) {
        prompt->keys_taken--;
    }
}

static int32_t read_key(void *context)
{
    Prompt *prompt = context;
    while (!is_over(prompt)) {
        int32_t key = take_key(prompt);
        if (key == KEY_END && editor_draft(prompt->editor)->text.size == 0) {
            prompt->is_leaving = true;
        } else if (key == KEY_INTERRUPT) {
            display_keep(&prompt->display, editor_draft(prompt->editor), "^C");
            break;
        } else if (key >= 0) {
            keep_sequence_whole(prompt, key);
            return key;
        } else {
            wait_once(prompt);
        }
    }
    return -1;
}

static void await(Prompt *prompt, Activity activity)
{
    prompt->activity = activity;
    while (prompt->activity == activity && !is_over(prompt)) {
        wait_once(prompt);
    }
}

static void complete(void *context)
{
    Prompt *prompt = context;
    const Draft *draft = editor_draft(prompt->editor);
    if (client_send(prompt->client, KEEL_CONSOLE_COMPLETE, draft->text.bytes, draft->cursor,
                    NULL) == KEEL_OK) {
        prompt->completions_asked++;
        await(prompt, COMPLETING);
    }
}

static void clear_screen(void *context)
{
    Prompt *prompt = context;
    display_clear(&prompt->display);
}

static void run_statement(Prompt *prompt, const Draft *draft)
{
    const char *text = keel_buffer_text(&draft->text);
    display_keep(&prompt->display, draft, "");
    if (statement_is_blank(text)) {
        return;
    }
    KeelError error;
    if (client_send(prompt->client, KEEL_CONSOLE_EVALUATE, text, draft->text.size, &error) ==
        KEEL_OK) {
        await(prompt, RUNNING);
    } else {
        display_say(&prompt->display, "error: %s", error.message);
    }
}

int prompt_run(Client *client)
{
    Prompt prompt = {.client = client, .keys.memory = client->host->memory};
    tcgetattr(STDIN_FILENO, &prompt.shell_modes);
    EditorHooks hooks = {&prompt, read_key, complete, clear_screen};
    prompt.editor = editor_open(client->host, hooks);
    if (!prompt.editor) {
        return EXIT_FAILURE;
    }
    prompt.display = display_open(client->host);
    await(&prompt, GREETING);
    while (!is_over(&prompt)) {
        const Draft *entered = editor_read(prompt.editor);
        if (entered) {
            run_statement(&prompt, entered);
        }
    }
    if (*client->farewell.message) {
        display_say(&prompt.display, "%s%s", client->has_failed ? "error: " : "",
                    client->farewell.message);
    }
    display_close(&prompt.display);
    editor_close(prompt.editor);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &prompt.shell_modes);
    keel_buffer_free(&prompt.keys);
    return client->has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
