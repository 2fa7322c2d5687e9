/// Drives the game from a test. It exists only under `keel test`.
/// @module testing

#include "bindings/modules/testing.h"

#include "bindings/modules/l_input.h"
#include "bindings/modules/modules.h"
#include "bindings/net/exchange.h"
#include "bindings/runtime/callbacks.h"
#include "bindings/runtime/reload.h"
#include "bindings/runtime/tasks.h"
#include "bindings/screens/canvas.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"
#include "core/base/tags.h"

#include <string.h>

enum { STEP_LIMIT = 10 * 1000 * 1000 }; // frames in one call

typedef struct Testing {
    KeelList steppers;
    int64_t last_frame; // that any of them waits for
    TestNetwork *network;
    bool is_reload_due;
    ReloadResult last_reload;
} Testing;

void testing_set_network(Runtime *runtime, TestNetwork *network)
{
    Testing *testing = runtime_state(runtime, &testing_module);
    testing->network = network;
    network->server = runtime;
}

TestNetwork *testing_network(const Runtime *runtime)
{
    const Testing *testing = runtime_state(runtime, &testing_module);
    return testing->network;
}

int testing_wait_a_frame(lua_State *L, const char *what, lua_CFunction resume)
{
    Testing *testing = runtime_state(runtime_of(L), &testing_module);
    return task_wait_in(L, &testing->steppers, what, resume);
}

// Stepping is never re-entered: the task waits while the host steps. Slot 1 holds the frame.
static int wait_for_frame(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    if (runtime->clock.frame >= lua_tointeger(L, 1)) {
        return 0;
    }
    return testing_wait_a_frame(L, "the test's frames", wait_for_frame);
}

static int step_frames(lua_State *L, int64_t count)
{
    if (count > STEP_LIMIT) {
        raise_argument(L, 1, "one call runs at most %d frames", STEP_LIMIT);
    }
    task_check_can_wait(L);
    Runtime *runtime = runtime_of(L);
    Testing *testing = runtime_state(runtime, &testing_module);
    int64_t frame = runtime->clock.frame + count;
    if (frame > testing->last_frame) {
        testing->last_frame = frame;
    }
    lua_settop(L, 0);
    lua_pushinteger(L, frame);
    return wait_for_frame(L);
}

/// Runs whole frames, and returns after the last. Each delivers all loads asked for before it.
/// @param frames? integer 1 if left out
static int l_testing_step(lua_State *L)
{
    int64_t count = lua_isnoneornil(L, 1) ? 1 : check_integer(L, 1);
    if (count < 0) {
        raise_argument(L, 1, "the number of frames must be 0 or more");
    }
    return step_frames(L, count);
}

/// Runs the frames that fill a time, rounded up. The clock's scale and pause do not change how many.
/// @param seconds number
static int l_testing_advance(lua_State *L)
{
    double seconds = check_non_negative(L, 1);
    KeelTicks ticks = keel_clock_ticks(&runtime_of(L)->clock, seconds);
    return step_frames(L, (ticks + KEEL_TICKS_PER_FRAME - 1) / KEEL_TICKS_PER_FRAME);
}

static int push_last_reload(lua_State *L)
{
    const Testing *testing = runtime_state(runtime_of(L), &testing_module);
    lua_pushinteger(L, (lua_Integer)testing->last_reload.reloaded);
    lua_pushinteger(L, (lua_Integer)testing->last_reload.failed);
    return 2;
}

/// Runs a frame, and then reloads the files that have changed, as `:reload` does.
/// @return integer reloaded how many scripts ran again
/// @return integer failed how many did not compile, or raised
static int l_testing_reload(lua_State *L)
{
    task_check_can_wait(L);
    Testing *testing = runtime_state(runtime_of(L), &testing_module);
    testing->is_reload_due = true;
    return testing_wait_a_frame(L, "a reload", push_last_reload);
}

static int append_payload(lua_State *L)
{
    if (lua_isnil(L, 1)) {
        lua_pushboolean(L, true);
    } else {
        lua_pushvalue(L, 1);
    }
    lua_rawseti(L, lua_upvalueindex(1), (lua_Integer)lua_rawlen(L, lua_upvalueindex(1)) + 1);
    return 0;
}

/// A list that gains the payload of each message on a channel from now on. A message without a
/// payload adds `true`.
/// @param channel string
/// @return any[] payloads
static int l_testing_record(lua_State *L)
{
    size_t size = 0;
    const char *channel = check_string(L, 1, &size);
    KeelError error;
    if (keel_tag_check(channel, size, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    lua_settop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, append_payload, 1);
    messages_listen(L, channel, false, 3);
    lua_settop(L, 2);
    return 1;
}

/// Calls `callback` for each rpc and relayed message that this game makes, or takes from a client.
/// @param callback fun(sent: keel.Sent)
/// @return keel.Handle listener
static int l_testing_on_send(lua_State *L)
{
    return callbacks_add(L, &exchange_of(runtime_of(L))->on_send);
}

/// Starts the game: runs the `app.on_start` callbacks, each up to its first wait. Only the first
/// call in a test counts.
static int l_testing_start(lua_State *L)
{
    runtime_start(runtime_of(L));
    return 0;
}

static void queue_event(lua_State *L, KeelEvent event)
{
    if (keel_input_push(&input_of(runtime_of(L))->core, event) != KEEL_OK) {
        raise_error(L, "at most %d input events wait for one frame; call testing.step in between",
                    KEEL_EVENT_LIMIT - 1);
    }
}

/// Presses or releases a key, at the start of the next frame. The press of a character's key also
/// types it.
/// @param key string
/// @param down? boolean left out, the key is pressed and released
static int l_testing_key(lua_State *L)
{
    KeelKey key = check_key(L, 1);
    luaL_argcheck(L, key.name[0], 1, "the name is empty");
    bool is_tap = lua_isnoneornil(L, 2);
    KeelEvent event = {.type = KEEL_EVENT_KEY, .is_down = is_tap || check_boolean(L, 2)};
    memcpy(event.name, key.name, sizeof key.name);
    queue_event(L, event);
    const char *text = keel_key_text(&key);
    if (event.is_down && text) {
        KeelEvent typed = {.type = KEEL_EVENT_TEXT};
        memcpy(typed.text, text, strlen(text) + 1);
        queue_event(L, typed);
    }
    if (is_tap) {
        event.is_down = false;
        queue_event(L, event);
    }
    return 0;
}

/// Moves the mouse and clicks, at the start of the next frame.
/// @param x number
/// @param y number
/// @param button? keel.MouseButton "left" if left out
static int l_testing_click(lua_State *L)
{
    KeelVec2 at = check_vec2(L, 1);
    KeelEvent event = {.type = KEEL_EVENT_BUTTON, .is_down = true, .x = at.x, .y = at.y};
    if (!lua_isnoneornil(L, 3)) {
        event.button = (KeelButton)check_choice(L, 3, BUTTON_NAMES);
    }
    queue_event(L, event);
    event.is_down = false;
    queue_event(L, event);
    return 0;
}

static void give_pawn(lua_State *L, KeelPlayer *player, const char *prefab)
{
    world_module.open(L); // a table of its own, which no script has changed
    lua_getfield(L, -1, "spawn");
    if (prefab) {
        lua_pushstring(L, prefab);
    } else {
        lua_newtable(L);
    }
    lua_call(L, 1, 1);
    KeelPlayers *players = runtime_players(runtime_of(L));
    KeelError error;
    KeelActorId pawn = to_actor_id(L, -1);
    check_result(L, keel_player_take_pawn(world_of(L), players, player, pawn, &error), &error);
}

/// Lets a player join, with `name` as id and name. An instance of the prefab is their pawn by the
/// time that `players.on_join` tells of them. Without a prefab they get a bare actor afterwards,
/// unless a callback has given them a pawn.
/// @param name string
/// @param prefab? string
/// @return keel.Player player
static int l_testing_spawn_player(lua_State *L)
{
    const char *id = check_text(L, 1);
    const char *prefab = lua_isnoneornil(L, 2) ? NULL : check_text(L, 2);
    Runtime *runtime = runtime_of(L);
    KeelPlayer *player = NULL;
    KeelError error;
    if (keel_players_know(runtime_players(runtime), id, &player, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    if (player->is_present) {
        raise_argument(L, 1, "the player '%s' has joined already; choose another name", id);
    }
    if (prefab) {
        give_pawn(L, player, prefab);
    }
    player_join(runtime, player);
    if (!prefab && !actor_is_valid(peek_world(L), player->pawn)) {
        give_pawn(L, player, NULL);
    }
    push_reference(L, player->reference);
    return 1;
}

/// Draws the game as the last frame left it, and gives the commands in order.
/// @return keel.DrawCommand[] commands
static int l_testing_drawn(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    Canvas *canvas = canvas_of(runtime);
    if (canvas->is_drawing) {
        raise_error(L, "testing.drawn cannot be called from a draw callback");
    }
    push_draw_list(L, canvas_draw(runtime));
    keel_draw_free(&canvas->list);
    return 1;
}

static int open_testing(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"advance", l_testing_advance},
        {"click", l_testing_click},
        {"client", l_testing_client},
        {"key", l_testing_key},
        {"drawn", l_testing_drawn},
        {"on_send", l_testing_on_send},
        {"record", l_testing_record},
        {"reload", l_testing_reload},
        {"spawn_player", l_testing_spawn_player},
        {"start", l_testing_start},
        {"step", l_testing_step},
        {NULL, NULL},
    };
    testing_declare_client(L);
    luaL_newlib(L, functions);
    return 1;
}

static void finish_frame(Runtime *runtime, void *state)
{
    Testing *testing = state;
    if (testing->is_reload_due) {
        testing->is_reload_due = false;
        testing->last_reload = runtime_reload(runtime, (ReloadRequest){.retries_failed = true});
    }
    if (testing->network) {
        test_network_step(testing->network);
    }
    tasks_wake(runtime, &testing->steppers);
}

static bool has_steppers(const Runtime *runtime, const void *state)
{
    (void)runtime;
    const Testing *testing = state;
    return testing->steppers.count > 0;
}

bool testing_is_stepping(const Runtime *runtime)
{
    const Testing *testing = runtime_state(runtime, &testing_module);
    return testing->last_frame > runtime->clock.frame + 1;
}

const Module testing_module = {
    .name = "testing",
    .open = open_testing,
    .state_size = sizeof(Testing),
    .step[PHASE_AFTER] = finish_frame,
    .is_busy = has_steppers,
};
