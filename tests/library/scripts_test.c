// What passes between the engine and the scripts: input, messages, actors and modules.
#include "tests/library/engine.h"

#include <inttypes.h>
#include <lauxlib.h>
#include <math.h>

static const char INPUT_PRINTER[] =
    "keel.input.on_key(print) keel.input.on_mouse(print) keel.input.on_text(print)\n"
    "keel.messages.listen('Ask', function() print(keel.input.is_down 'a', keel.input.mouse()) end)";

static void the_next_frame_delivers_input_in_order(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, INPUT_PRINTER);
    assert_succeeds(keel_feed_key(runtime, "A", true));
    assert_succeeds(keel_feed_key(runtime, "a", true));
    assert_succeeds(keel_feed_text(runtime, "é"));
    assert_succeeds(keel_feed_button(runtime, "right", true, 1, 2));
    assert_succeeds(keel_feed_motion(runtime, 3, 4));
    assert_reads(engine->printed, "");
    assert_succeeds(keel_step(runtime));
    assert_succeeds(keel_send(runtime, "Ask", NULL));
    assert_reads(engine->printed,
                 "a\ttrue\tfalse\na\ttrue\ttrue\né\nright\ttrue\t1.0\t2.0\ntrue\t3.0\t4.0\n");

    assert_succeeds(keel_feed_focus_lost(runtime));
    assert_succeeds(keel_step(runtime));
    assert_contains(engine->printed.text, "a\tfalse\tfalse\n");
    assert_contains(engine->printed.text, "right\tfalse");
}

static void long_text_arrives_in_whole_characters(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, "local all = ''\n"
                                               "keel.input.on_text(function(text)\n"
                                               "  all = all .. (utf8.len(text) and text)\n"
                                               "  if all == ('€'):rep(99) then print 'all' end\n"
                                               "end)");
    Transcript pasted = {""};
    for (int i = 0; i < 99; i++) {
        note(&pasted, "€");
    }
    assert_succeeds(keel_feed_text(runtime, pasted.text));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "all\n");
}

static void bad_input_is_refused(void **state)
{
    KeelRuntime *runtime = engine_play(*state, "");
    assert_fails(keel_feed_key(runtime, "spaec", true), KEEL_ERROR_INVALID,
                 "keel_feed_key: 'name' must name a key");
    assert_contains(keel_last_error(), "did you mean 'space'?");
    assert_fails(keel_feed_key(runtime, "", true), KEEL_ERROR_INVALID, "needs a name");
    assert_fails(keel_feed_key(runtime, NULL, true), KEEL_ERROR_INVALID, "'name'");
    assert_fails(keel_feed_button(runtime, "fourth", true, 0, 0), KEEL_ERROR_INVALID, "wheel_up");
    assert_fails(keel_feed_button(runtime, NULL, true, 0, 0), KEEL_ERROR_INVALID, "'name'");
    assert_fails(keel_feed_motion(runtime, NAN, 0), KEEL_ERROR_INVALID, "finite");
    assert_fails(keel_feed_text(runtime, "\xff"), KEEL_ERROR_INVALID, "UTF-8");
    assert_fails(keel_feed_text(runtime, NULL), KEEL_ERROR_INVALID, "UTF-8");
    for (int i = 0; i < 255; i++) {
        assert_succeeds(keel_feed_key(runtime, "a", true));
    }
    assert_fails(keel_feed_key(runtime, "a", true), KEEL_ERROR_LIMIT, "255 events");
    assert_succeeds(keel_step(runtime));
    assert_succeeds(keel_feed_key(runtime, "a", true));
}

static void note_message(KeelRuntime *runtime, const KeelMessage *message, void *context)
{
    assert_ptr_equal(runtime, ((Engine *)context)->runtime);
    assert_true(!message->json != !message->problem);
    note(&((Engine *)context)->heard, "%s %s\n", message->channel,
         message->json ? message->json : message->problem);
}

static void messages_go_both_ways_as_json(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_create(engine);
    KeelId listener;
    assert_succeeds(keel_listen(runtime, "Sound", true, note_message, engine, &listener));
    assert_succeeds(keel_listen(runtime, "Door", false, note_message, engine, NULL));
    engine_load(engine, "keel.messages.send 'Sound'\n"
                        "keel.messages.listen('Door.Opened', function(door)\n"
                        "  keel.messages.send('Sound.Play', { at = door.at, name = 'creak' })\n"
                        "end)");
    assert_reads(engine->heard, "Sound null\n");
    assert_succeeds(keel_send(runtime, "Door.Opened", "{\"at\": [1, 2.5]}"));
    assert_reads(engine->heard, "Sound.Play {\"at\":[1,2.5],\"name\":\"creak\"}\n");

    assert_succeeds(keel_release_listener(runtime, listener));
    assert_fails(keel_release_listener(runtime, listener), KEEL_ERROR_NOT_FOUND, "released");
    assert_succeeds(keel_send(runtime, "Door.Opened", "{}"));
    assert_reads(engine->heard, "");
}

static void the_engine_hears_after_the_packages_and_through_a_reload(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_listen(engine_create(engine), "A", true, note_message, engine, NULL));
    engine_play(engine, "");
    engine_write(engine, "game/init.lua",
                 "keel.messages.listen('A', function() keel.messages.send 'A.Inner' end)");
    assert_succeeds(keel_reload(engine->runtime));
    assert_succeeds(keel_send(engine->runtime, "A", "1"));
    assert_reads(engine->heard, "A.Inner null\nA 1\n");
}

static void note_actor(KeelRuntime *runtime, const KeelMessage *message, void *context)
{
    (void)runtime;
    *(KeelId *)context = message->actor;
}

static void a_payload_names_its_actors(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_create(engine);
    KeelId heard = 0;
    assert_succeeds(keel_listen(runtime, "Died", false, note_actor, &heard, NULL));
    assert_succeeds(keel_listen(runtime, "Hit", false, note_message, engine, NULL));
    engine_load(engine, "local hero = keel.world.spawn { name = 'hero' }\n"
                        "keel.messages.send('Died', hero)\n"
                        "keel.messages.send('Hit', { target = hero })");
    KeelId hero;
    assert_succeeds(keel_find_actor(runtime, "hero", &hero));
    assert_int_equal(heard, hero);
    Transcript expected = {""};
    note(&expected, "Hit {\"target\":\"%" PRIu64 "\"}\n", hero);
    assert_reads(engine->heard, expected.text);
}

static void a_payload_that_json_cannot_hold_says_why(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_listen(engine_create(engine), "A", false, note_message, engine, NULL));
    engine_load(engine, "keel.messages.send('A', { speed = math.huge })");
    assert_contains(engine->heard.text, "A at speed: ");
}

static void bad_messages_are_refused(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_load(engine, "print(keel.messages.listen('A', print).id)");
    assert_fails(keel_send(runtime, "A", "{oops"), KEEL_ERROR_INVALID, "line 1, column");
    assert_fails(keel_send(runtime, "A..B", NULL), KEEL_ERROR_INVALID, "A..B");
    assert_fails(keel_send(runtime, NULL, NULL), KEEL_ERROR_INVALID, "'channel'");
    assert_fails(keel_listen(runtime, "A B", false, note_message, NULL, NULL), KEEL_ERROR_INVALID,
                 "A B");
    assert_fails(keel_listen(runtime, "A", false, NULL, NULL, NULL), KEEL_ERROR_INVALID,
                 "'listener'");
    KeelId of_the_game = strtoull(engine->printed.text, NULL, 10);
    assert_int_equal(keel_release_listener(runtime, of_the_game), KEEL_ERROR_NOT_FOUND);
    assert_int_equal(keel_release_listener(runtime, 0), KEEL_ERROR_NOT_FOUND);
}

static void meddle(KeelRuntime *runtime, const KeelMessage *message, void *own_id)
{
    (void)message;
    assert_fails(keel_step(runtime), KEEL_ERROR_REFUSED, "wait until Keel returns");
    assert_int_equal(keel_draw(runtime), KEEL_ERROR_REFUSED);
    assert_int_equal(keel_reload(runtime), KEEL_ERROR_REFUSED);
    assert_int_equal(keel_end(runtime, NULL), KEEL_ERROR_REFUSED);
    assert_int_equal(keel_destroy(runtime), KEEL_ERROR_REFUSED);
    assert_succeeds(keel_release_listener(runtime, *(KeelId *)own_id));
    assert_succeeds(keel_listen(runtime, "B", false, note_message, keel_context(runtime), NULL));
    assert_succeeds(keel_send(runtime, "B", "true"));
    assert_succeeds(keel_feed_key(runtime, "b", true));
}

static void a_listener_may_do_all_but_drive_the_runtime(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(
        engine, "keel.input.on_key(function(key) print(key) keel.messages.send 'A' end)");
    KeelId id;
    assert_succeeds(keel_listen(runtime, "A", false, meddle, &id, &id));
    assert_succeeds(keel_feed_key(runtime, "a", true));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "a\n");
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "b\n");
    assert_reads(engine->heard, "B true\n");
}

static void echo(KeelRuntime *runtime, const KeelMessage *message, void *refusals)
{
    if (keel_send(runtime, message->channel, NULL) == KEEL_ERROR_LIMIT) {
        ++*(int *)refusals;
    }
}

static void an_endless_echo_meets_the_limit(void **state)
{
    KeelRuntime *runtime = engine_play(*state, "");
    int refusals = 0;
    assert_succeeds(keel_listen(runtime, "Echo", false, echo, &refusals, NULL));
    assert_succeeds(keel_send(runtime, "Echo", NULL));
    assert_int_equal(refusals, 1);
    assert_contains(keel_last_error(), "deeper than 64");
}

static const char CAST[] =
    "local world = keel.world\n"
    "hero = world.spawn { name = 'hero', position = { 1, 2, 3 }, tags = { 'Team.Red' } }\n"
    "hat = world.spawn { position = { 1, 2, 4 }, tags = { 'Team.Blue' } }\n"
    "hat:attach(hero)\n"
    "world.spawn { name = 'rock' }\n"
    "keel.messages.listen('Ask', function() print(hat:position()) print(hero:rotation()) end)\n"
    "keel.messages.listen('Kill', function() hero:destroy() end)";

static void actors_are_found_and_listed(void **state)
{
    KeelRuntime *runtime = engine_play(*state, CAST);
    KeelId hero;
    KeelId team[3] = {0};
    size_t count;
    const char *name;
    assert_succeeds(keel_find_actor(runtime, "hero", &hero));
    assert_succeeds(keel_get_actor_name(runtime, hero, &name));
    assert_string_equal(name, "hero");
    assert_succeeds(keel_list_actors(runtime, NULL, NULL, 0, &count));
    assert_int_equal(count, 3);
    assert_succeeds(keel_list_actors(runtime, "Team", team, 1, &count));
    assert_int_equal(count, 2);
    assert_int_equal(team[0], hero);
    assert_int_equal(team[1], 0);
    assert_succeeds(keel_list_actors(runtime, "Team.Blue", team, 3, &count));
    assert_succeeds(keel_get_actor_name(runtime, team[0], &name));
    assert_null(name);
    assert_succeeds(keel_list_actors(runtime, "Unused", team, 3, &count));
    assert_int_equal(count, 0);
    assert_fails(keel_find_actor(runtime, "nobody", &hero), KEEL_ERROR_NOT_FOUND, "'nobody'");
    assert_int_equal(hero, 0);
}

static void actors_move_with_their_children(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, CAST);
    KeelId hero;
    KeelPose pose;
    assert_succeeds(keel_find_actor(runtime, "hero", &hero));
    assert_succeeds(keel_get_actor_pose(runtime, hero, &pose));
    assert_memory_equal(&pose, (&(KeelPose){{1, 2, 3}, {0, 0, 0}, {1, 1, 1}}), sizeof pose);
    assert_succeeds(keel_set_actor_position(runtime, hero, 5, 6, 7));
    assert_succeeds(keel_send(runtime, "Ask", NULL));
    assert_reads(engine->printed, "5.0\t6.0\t8.0\n0.0\t0.0\t0.0\n");
    assert_succeeds(keel_set_actor_pose(runtime, hero, &(KeelPose){{0}, {0.5, 0, 0}, {2, 2, 2}}));
    assert_succeeds(keel_send(runtime, "Ask", NULL));
    assert_reads(engine->printed, "0.0\t0.0\t2.0\n0.5\t0.0\t0.0\n");
}

static void bad_actors_and_poses_are_refused(void **state)
{
    KeelRuntime *runtime = engine_play(*state, CAST);
    KeelId hero;
    KeelPose pose = {.scale = {1, INFINITY, 1}};
    size_t count;
    assert_succeeds(keel_find_actor(runtime, "hero", &hero));
    assert_fails(keel_set_actor_pose(runtime, hero, &pose), KEEL_ERROR_INVALID, "inf");
    assert_fails(keel_set_actor_position(runtime, hero, 0, NAN, 0), KEEL_ERROR_INVALID, "nan");
    assert_fails(keel_set_actor_pose(runtime, hero, NULL), KEEL_ERROR_INVALID, "'pose'");
    assert_fails(keel_get_actor_pose(runtime, hero, NULL), KEEL_ERROR_INVALID, "'pose'");
    assert_fails(keel_get_actor_name(runtime, hero, NULL), KEEL_ERROR_INVALID, "'name'");
    assert_fails(keel_find_actor(runtime, NULL, &hero), KEEL_ERROR_INVALID, "'name'");
    assert_fails(keel_find_actor(runtime, "hero", NULL), KEEL_ERROR_INVALID, "'actor'");
    assert_fails(keel_list_actors(runtime, NULL, NULL, 1, &count), KEEL_ERROR_INVALID, "'actors'");
    assert_fails(keel_list_actors(runtime, NULL, NULL, 0, NULL), KEEL_ERROR_INVALID, "'count'");
    assert_fails(keel_list_actors(runtime, "A.", NULL, 0, &count), KEEL_ERROR_INVALID, "A.");

    assert_succeeds(keel_send(runtime, "Kill", NULL));
    const KeelId gone[] = {hero, 0, 1, hero + 1000, UINT64_MAX};
    for (size_t i = 0; i < sizeof gone / sizeof *gone; i++) {
        assert_fails(keel_get_actor_pose(runtime, gone[i], &pose), KEEL_ERROR_NOT_FOUND, "gone");
    }
}

static int l_lift(lua_State *L)
{
    KeelId actor = keel_to_actor(L, 1);
    luaL_argexpected(L, actor != 0, 1, "actor");
    if (keel_set_actor_position(keel_runtime_of(L), actor, 0, 0, 9) != KEEL_SUCCESS) {
        return luaL_error(L, "%s", keel_last_error());
    }
    keel_push_actor(L, actor);
    keel_push_actor(L, 0);
    return 2;
}

static int open_crane(lua_State *L)
{
    Engine *engine = keel_context(keel_runtime_of(L));
    note(&engine->heard, "%s\n", lua_tostring(L, 1));
    static const luaL_Reg functions[] = {{"lift", l_lift}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

static void a_module_takes_and_gives_actors(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_add_module(engine_create(engine), "engine.crane", open_crane, false));
    engine_load(engine,
                "local crane = require 'engine.crane'\n"
                "local box = keel.world.spawn {}\n"
                "local same, none = coroutine.wrap(crane.lift)(box)\n"
                "print(same == box, none, crane == require 'engine.crane', box:position())\n"
                "print((pcall(crane.lift, io.stdout)), (pcall(crane.lift, 5)))");
    assert_reads(engine->printed, "true\tnil\ttrue\t0.0\t0.0\t9.0\nfalse\tfalse\n");
    assert_reads(engine->heard, "engine.crane\n");
}

static void mods_get_only_the_modules_that_are_for_them(void **state)
{
    Engine *engine = *state;
    const char *source = "print((pcall(require, 'own')), (pcall(require, 'shared')))";
    engine->options.mods = (const char *[]){engine_write_package(engine, "mod", source), NULL};
    assert_succeeds(keel_add_module(engine_create(engine), "own", open_crane, false));
    assert_succeeds(keel_add_module(engine->runtime, "shared", open_crane, true));
    engine_load(engine, source);
    assert_reads(engine->printed, "true\ttrue\nfalse\ttrue\n");
    assert_reads(engine->heard, "own\nshared\nshared\n");
}

static void a_finalizer_cannot_reach_the_world(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_add_module(engine_create(engine), "crane", open_crane, false));
    engine_load(engine, "local crane, box = require 'crane', keel.world.spawn {}\n"
                        "local class = { __gc = function() print(pcall(crane.lift, box)) end }\n"
                        "setmetatable({}, class)\n"
                        "collectgarbage()\n"
                        "kept_to_the_end = setmetatable({}, class)");
    assert_contains(engine->printed.text, "cannot be called from __gc");
}

static void bad_modules_are_refused(void **state)
{
    KeelRuntime *runtime = engine_create(*state);
    assert_succeeds(keel_add_module(runtime, "twice", open_crane, false));
    const char *const names[] = {"", "a:b", "keel", "keel.draw", "math", "twice", NULL};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_fails(keel_add_module(runtime, names[i], open_crane, false), KEEL_ERROR_INVALID,
                     "name");
    }
    assert_fails(keel_add_module(runtime, "a", NULL, false), KEEL_ERROR_INVALID, "'open'");
    assert_fails(keel_add_module(engine_load(*state, ""), "late", open_crane, false),
                 KEEL_ERROR_REFUSED, "before keel_load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(the_next_frame_delivers_input_in_order),
        ENGINE_TEST(long_text_arrives_in_whole_characters),
        ENGINE_TEST(bad_input_is_refused),
        ENGINE_TEST(messages_go_both_ways_as_json),
        ENGINE_TEST(the_engine_hears_after_the_packages_and_through_a_reload),
        ENGINE_TEST(a_payload_names_its_actors),
        ENGINE_TEST(a_payload_that_json_cannot_hold_says_why),
        ENGINE_TEST(bad_messages_are_refused),
        ENGINE_TEST(a_listener_may_do_all_but_drive_the_runtime),
        ENGINE_TEST(an_endless_echo_meets_the_limit),
        ENGINE_TEST(actors_are_found_and_listed),
        ENGINE_TEST(actors_move_with_their_children),
        ENGINE_TEST(bad_actors_and_poses_are_refused),
        ENGINE_TEST(a_module_takes_and_gives_actors),
        ENGINE_TEST(mods_get_only_the_modules_that_are_for_them),
        ENGINE_TEST(a_finalizer_cannot_reach_the_world),
        ENGINE_TEST(bad_modules_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
