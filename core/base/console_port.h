// The console as a runtime sees it: clients that come, send requests and go. The host's transport
// does the greeting, the framing and the queueing. docs/console-protocol.md has the limits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These numbers are sent. A member of the frame that a kind does not mention is zero or "".
typedef enum KeelConsoleKind {
    // The first frame, both ways. From a client: `detail` holds KeelConsoleWish flags.
    // From the game: `name` is the game's, which is also the first prompt, and `number` its pid.
    KEEL_CONSOLE_HELLO = 1,

    // From a client. `text` is a whole statement so far, or a `:command`. Answered by any number
    // of PRINTED, and then exactly one of RESULT, ERROR and INCOMPLETE.
    KEEL_CONSOLE_EVALUATE = 2,
    // From a client. `text` is all of the statement before the cursor. Answered by CANDIDATES.
    KEEL_CONSOLE_COMPLETE = 3,
    // From a client. Stops its oldest unanswered EVALUATE, which is still answered, as a rule by
    // ERROR. It has no answer of its own, and does nothing when there is nothing to stop.
    KEEL_CONSOLE_INTERRUPT = 4,

    // `text` is what the client's code printed, with its newlines.
    KEEL_CONSOLE_PRINTED = 5,
    // In these three, `name` is the prompt from now on.
    KEEL_CONSOLE_RESULT = 6,     // `text` shows the values, with no last newline; "" for none
    KEEL_CONSOLE_ERROR = 7,      // `text` is the message, with no last newline
    KEEL_CONSOLE_INCOMPLETE = 8, // nothing ran or is kept: send it again with the next line added
    // `text` holds the candidates, each ended by a newline. One replaces the request's text from
    // byte `number`, counted from 0, to its end.
    KEEL_CONSOLE_CANDIDATES = 9,
    // At any time. `text` is whole lines that answer no request: logs, `:watch`.
    KEEL_CONSOLE_OUTPUT = 10,
    // The game's last frame. `detail` is a KeelConsoleReason and `text` says it for a person.
    KEEL_CONSOLE_GOODBYE = 11,
} KeelConsoleKind;

typedef enum KeelConsoleWish {
    KEEL_CONSOLE_JSON = 1,        // the text of a RESULT is to be JSON
    KEEL_CONSOLE_INTERACTIVE = 2, // a person is reading, who wants logs too
} KeelConsoleWish;

typedef enum KeelConsoleReason {
    KEEL_CONSOLE_GAME_ENDED = 1, // `number` is the game's exit status
    KEEL_CONSOLE_BAD_PROTOCOL = 2,
    KEEL_CONSOLE_TOO_SLOW = 3,
    KEEL_CONSOLE_NO_ROOM = 4, // too many clients, or not enough memory
    KEEL_CONSOLE_QUIT = 5,    // the client asked to leave
} KeelConsoleReason;

// It owns nothing. In a frame to send, `name` and `text` may be NULL; in one that was received
// both end with a NUL. Text is bytes as scripts wrote them: whoever shows it escapes it.
typedef struct KeelConsoleFrame {
    KeelConsoleKind kind;
    uint8_t detail;
    uint32_t number;
    const char *name;
    const char *text;
    size_t size; // of `text`
} KeelConsoleFrame;

// Never 0, and never used twice.
typedef uint64_t KeelConsoleClient;

typedef enum KeelConsoleEventKind {
    KEEL_CONSOLE_JOINED, // `frame` is the client's HELLO, which the transport has answered
    KEEL_CONSOLE_FRAME,  // `frame` is an EVALUATE, a COMPLETE or an INTERRUPT
    KEEL_CONSOLE_LEFT,   // once for each JOINED, whoever ended it; waiting requests are forgotten
} KeelConsoleEventKind;

typedef struct KeelConsoleEvent {
    KeelConsoleEventKind kind;
    KeelConsoleClient client;
    KeelConsoleFrame frame;
} KeelConsoleEvent;

// Called on any thread, with the transport's lock held: it must not block or use the port.
typedef void KeelConsoleInterrupt(void *context, uint64_t task);

// Zeroed when there is no console. No call waits for a client, and one about a client that has
// left does nothing.
typedef struct KeelConsolePort {
    void *context;

    // The event's frame lasts until the next call. A client's next request is held back until the
    // one before is answered, and an INTERRUPT comes only while an EVALUATE is unanswered. Call it
    // until it gives false: it does so after a bounded number of events, even in a flood.
    bool (*next_event)(void *context, KeelConsoleEvent *event);

    // Copies the frame. Text of any size may be given: output is split, and a RESULT that is too
    // long becomes an ERROR. A client that cannot take it is dropped.
    void (*send)(void *context, KeelConsoleClient client, const KeelConsoleFrame *frame);

    // Says GOODBYE after what was sent so far, and hangs up.
    void (*drop)(void *context, KeelConsoleClient client, KeelConsoleReason reason,
                 const char *text);

    // Says that the client's EVALUATE runs as `task`, which is not 0, until it is answered. If the
    // client interrupts it or leaves, or has already, the function below is called with `task`.
    // That reaches code that never yields. Code that waits is stopped on the event that follows.
    void (*set_task)(void *context, KeelConsoleClient client, uint64_t task);

    // Once this returns, the function that was set before is not running and is not called again.
    // Give NULL before `interrupt_context` goes.
    void (*set_interrupt)(void *context, KeelConsoleInterrupt *interrupt, void *interrupt_context);
} KeelConsolePort;
