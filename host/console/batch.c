#include "host/console/batch.h"

#include "core/base/text.h"
#include "host/console/statement.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_SIGNALLED = 128 };

typedef struct Batch {
    Client *client;
    Output *output;
    bool wants_json;
    bool is_greeted;
    bool is_waiting; // for an answer
    bool has_failed;
    int stop_signal;
} Batch;

static void print(const Batch *batch, const char *text, size_t size)
{
    const KeelOutput *output = &batch->client->host->platform.output;
    output->print(output->context, text, size);
}

static void print_aside(const Batch *batch, const KeelConsoleFrame *frame)
{
    output_divert(batch->output, true);
    print(batch, frame->text, frame->size);
    output_divert(batch->output, false);
}

static void fail(Batch *batch, const char *message)
{
    output_error(batch->output, "%s", message);
    batch->has_failed = true;
    batch->is_waiting = false;
}

static void hear(Batch *batch, const KeelConsoleFrame *frame)
{
    switch (frame->kind) {
    case KEEL_CONSOLE_HELLO:
        batch->is_greeted = true;
        break;
    case KEEL_CONSOLE_PRINTED:
    case KEEL_CONSOLE_OUTPUT:
        if (batch->wants_json) {
            print_aside(batch, frame);
        } else {
            print(batch, frame->text, frame->size);
        }
        break;
    case KEEL_CONSOLE_RESULT:
        print(batch, frame->text, frame->size);
        print(batch, "\n", frame->size > 0);
        batch->is_waiting = false;
        break;
    case KEEL_CONSOLE_ERROR:
        fail(batch, frame->text);
        break;
    case KEEL_CONSOLE_INCOMPLETE:
        fail(batch, "the statement is unfinished; look for a missing 'end', bracket or quote");
        break;
    default:
        break;
    }
}

static bool is_over(const Batch *batch)
{
    return batch->client->is_closed || batch->stop_signal != 0;
}

// Waits for one thing to happen. True if `input`, which may be -1, can be read.
static bool wait_once(Batch *batch, int input)
{
    Client *client = batch->client;
    struct pollfd sources[] = {
        {.fd = input, .events = POLLIN},
        {.fd = client->link.socket, .events = POLLIN},
        {.fd = client->signals, .events = POLLIN},
    };
    output_flush(batch->output);
    poll(sources, KEEL_COUNT(sources), -1);
    int number = client_take_signal(client);
    batch->stop_signal = is_stop_signal(number) ? number : 0;
    if (sources[1].revents) {
        client_receive(client);
    }
    for (KeelConsoleFrame frame; client_next_frame(client, &frame);) {
        hear(batch, &frame);
    }
    return sources[0].revents != 0;
}

// A signal needs no INTERRUPT: the game stops the code of a client that leaves.
static void evaluate(Batch *batch, const char *text, size_t size)
{
    Client *client = batch->client;
    KeelError error;
    if (client_send(client, KEEL_CONSOLE_EVALUATE, text, size, &error) != KEEL_OK) {
        fail(batch, error.message);
        return;
    }
    batch->is_waiting = true;
    while (batch->is_waiting && !is_over(batch)) {
        wait_once(batch, -1);
    }
}

typedef struct Input {
    KeelBuffer statement;
    size_t line_count;
} Input;

static bool has_code(const KeelBuffer *statement)
{
    return !statement_is_blank(keel_buffer_text(statement));
}

static void end_line(Batch *batch, Input *input, bool is_last)
{
    static const char mark[] = "\xEF\xBB\xBF";
    KeelBuffer *statement = &input->statement;
    if (keel_text_ends_with(keel_buffer_text(statement), "\r")) {
        keel_buffer_truncate(statement, statement->size - 1);
    }
    if (input->line_count++ == 0 && statement->bytes &&
        keel_text_starts_with(statement->bytes, mark)) {
        memset(statement->bytes, ' ', strlen(mark));
    }
    if (!is_last && statement_is_unfinished(statement)) {
        keel_buffer_append_byte(statement, '\n');
        return;
    }
    if (statement->failed) {
        fail(batch, "not enough memory");
    } else if (has_code(statement)) {
        evaluate(batch, statement->bytes, statement->size);
    }
    keel_buffer_free(statement);
}

// False if the rest of the input is not to be run.
static bool take_input(Batch *batch, Input *input, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && !batch->is_waiting; i++) {
        if (bytes[i] == '\0') {
            fail(batch, "the input is not UTF-8 text: it has a NUL byte");
            return false;
        }
        if (bytes[i] == '\n') {
            end_line(batch, input, false);
        } else {
            keel_buffer_append_byte(&input->statement, bytes[i]);
        }
        if (input->statement.size > KEEL_CONSOLE_REQUEST_LIMIT) {
            end_line(batch, input, true); // which reports the limit
            return false;
        }
    }
    return true;
}

// Input that is there when the game ends is still taken, so that its loss is reported.
static bool wait_for_input(Batch *batch)
{
    bool has_input = false;
    while (!has_input && !is_over(batch)) {
        has_input = wait_once(batch, STDIN_FILENO);
    }
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return batch->stop_signal == 0 && poll(&input, 1, 0) > 0;
}

static void run_input(Batch *batch)
{
    Input input = {.statement.memory = batch->client->host->memory};
    bool goes_on = true;
    while (goes_on && !batch->is_waiting && wait_for_input(batch)) {
        char bytes[BUFSIZ];
        ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
        if (size < 0) {
            output_error(batch->output, "cannot read standard input: %s", strerror(errno));
            batch->has_failed = true;
        } else if (size == 0) {
            end_line(batch, &input, true);
        }
        goes_on = size > 0 && take_input(batch, &input, bytes, (size_t)size);
    }
    keel_buffer_free(&input.statement);
}

static void report_end(Batch *batch)
{
    const Client *client = batch->client;
    const char *farewell = client->farewell.message;
    if (client->has_failed) {
        fail(batch, farewell);
    } else if (*farewell && batch->is_waiting) {
        output_error(batch->output, "%s, and left a statement unanswered", farewell);
        batch->has_failed = true;
    } else if (*farewell && !client->link.is_own) {
        const KeelOutput *output = &client->host->platform.output;
        output->log(output->context, KEEL_LOG_INFO, NULL, farewell, strlen(farewell));
    }
}

int batch_run(Client *client, TextList statements, bool wants_json)
{
    Batch batch = {.client = client, .output = &client->host->output, .wants_json = wants_json};
    while (!batch.is_greeted && !is_over(&batch)) {
        wait_once(&batch, -1);
    }
    for (size_t i = 0; i < statements.count && !batch.has_failed && !batch.is_waiting; i++) {
        evaluate(&batch, statements.items[i], strlen(statements.items[i]));
    }
    if (statements.count == 0) {
        run_input(&batch);
    }
    if (batch.stop_signal != 0) {
        return EXIT_SIGNALLED + batch.stop_signal;
    }
    report_end(&batch);
    return batch.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
