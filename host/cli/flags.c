#include "host/cli/flags.h"

#include "bindings/net/network.h"
#include "core/base/text.h"
#include "core/net/address.h"
#include "core/packages/path.h"
#include "core/settings/layers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const double LOWEST_RATE = 0.001;
static const double LOWEST_TIMEOUT = 1;
static const double HIGHEST_TIMEOUT = 3600;

enum { HIGHEST_LIMIT = 1000000 };

static KeelStatus refuse(const Flag *flag, const char *wanted, const char *value, KeelError *error)
{
    return keel_fail(error, KEEL_INVALID, "%s takes %s, not '%s'", flag->name, wanted, value);
}

static bool parse_integer(const char *text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

static KeelStatus read_frames(CommandLine *line, const Flag *flag, const char *value,
                              KeelError *error)
{
    if (!parse_integer(value, &line->pace.frame_limit) || line->pace.frame_limit < 0) {
        return refuse(flag, "a whole number, 0 or more", value, error);
    }
    line->pace.has_frame_limit = true;
    return KEEL_OK;
}

static KeelStatus read_number(double *number, double lowest, double highest, const Flag *flag,
                              const char *value, KeelError *error)
{
    char *end = NULL;
    *number = strtod(value, &end);
    if (*end != '\0' || !(*number >= lowest && *number <= highest)) {
        return keel_fail(error, KEEL_INVALID, "%s takes a number from %g to %g, not '%s'",
                         flag->name, lowest, highest, value);
    }
    return KEEL_OK;
}

static KeelStatus read_rate(CommandLine *line, const Flag *flag, const char *value,
                            KeelError *error)
{
    return read_number(&line->rate, LOWEST_RATE, KEEL_RATE_LIMIT, flag, value, error);
}

static KeelStatus read_net_timeout(CommandLine *line, const Flag *flag, const char *value,
                                   KeelError *error)
{
    return read_number(&line->net.timeout, LOWEST_TIMEOUT, HIGHEST_TIMEOUT, flag, value, error);
}

static KeelStatus read_limit(int64_t *limit, int highest, const Flag *flag, const char *value,
                             KeelError *error)
{
    if (!parse_integer(value, limit) || *limit < 1 || *limit > highest) {
        return keel_fail(error, KEEL_INVALID, "%s takes a whole number from 1 to %d, not '%s'",
                         flag->name, highest, value);
    }
    return KEEL_OK;
}

static KeelStatus read_cpu_limit(CommandLine *line, const Flag *flag, const char *value,
                                 KeelError *error)
{
    return read_limit(&line->cpu_limit, HIGHEST_LIMIT, flag, value, error);
}

static KeelStatus read_memory_limit(CommandLine *line, const Flag *flag, const char *value,
                                    KeelError *error)
{
    return read_limit(&line->memory_limit, HIGHEST_LIMIT, flag, value, error);
}

static KeelStatus read_max_players(CommandLine *line, const Flag *flag, const char *value,
                                   KeelError *error)
{
    return read_limit(&line->net.max_players, NET_PLAYER_LIMIT, flag, value, error);
}

static KeelStatus check_address(const Flag *flag, const char *value, KeelAddressUse use,
                                KeelError *error)
{
    KeelAddress address;
    KeelStatus status = keel_address_parse(value, use, &address, error);
    return status == KEEL_OK ? KEEL_OK
                             : keel_fail(error, status, "%s: %s", flag->name, error->message);
}

static KeelStatus read_listen(CommandLine *line, const Flag *flag, const char *value,
                              KeelError *error)
{
    line->net.listen_address = value;
    return check_address(flag, value, KEEL_ADDRESS_TO_LISTEN, error);
}

static KeelStatus read_connect(CommandLine *line, const Flag *flag, const char *value,
                               KeelError *error)
{
    line->net.connect_address = value;
    return check_address(flag, value, KEEL_ADDRESS_TO_CONNECT, error);
}

static KeelStatus read_seed(CommandLine *line, const Flag *flag, const char *value,
                            KeelError *error)
{
    line->has_seed = parse_integer(value, &line->seed);
    return line->has_seed ? KEEL_OK : refuse(flag, "a whole number of 64 bits", value, error);
}

// `--screenshot main.lua`, with the picture's own name forgotten, must not wipe the script.
static KeelStatus read_screenshot(CommandLine *line, const Flag *flag, const char *value,
                                  KeelError *error)
{
    if (!keel_path_has_extension(value, ".png")) {
        return refuse(flag, "a file name that ends in .png", value, error);
    }
    line->screenshot_path = value;
    return KEEL_OK;
}

// Nor must `-o init.lua`.
static KeelStatus read_zip_path(CommandLine *line, const Flag *flag, const char *value,
                                KeelError *error)
{
    if (!keel_path_has_extension(value, ".zip")) {
        return refuse(flag, "a file name that ends in .zip", value, error);
    }
    line->zip_path = value;
    return KEEL_OK;
}

static KeelStatus read_override(CommandLine *line, const Flag *flag, const char *value,
                                KeelError *error)
{
    if (!keel_settings_is_override(value)) {
        return refuse(flag, flag->value_name, value, error);
    }
    return words_add(line, &line->setting_overrides, value, error);
}

static KeelStatus pass_to_luaunit(CommandLine *line, const Flag *flag, const char *value,
                                  KeelError *error)
{
    KeelStatus status = words_add(line, &line->luaunit_flags, flag->name, error);
    if (status != KEEL_OK || !value) {
        return status;
    }
    return words_add(line, &line->luaunit_flags, value, error);
}

static KeelStatus read_repeat(CommandLine *line, const Flag *flag, const char *value,
                              KeelError *error)
{
    int64_t count = 0;
    if (!parse_integer(value, &count) || count < 1) {
        return refuse(flag, "a whole number, 1 or more", value, error);
    }
    return pass_to_luaunit(line, flag, value, error);
}

#define INTO(member) .offset = offsetof(CommandLine, member)

static void *member_for(CommandLine *line, const Flag *flag)
{
    return (char *)line + flag->offset;
}

static KeelStatus set_true(CommandLine *line, const Flag *flag, const char *value, KeelError *error)
{
    (void)value;
    (void)error;
    *(bool *)member_for(line, flag) = true;
    return KEEL_OK;
}

static KeelStatus set_text(CommandLine *line, const Flag *flag, const char *value, KeelError *error)
{
    (void)error;
    *(const char **)member_for(line, flag) = value;
    return KEEL_OK;
}

static KeelStatus add_text(CommandLine *line, const Flag *flag, const char *value, KeelError *error)
{
    return words_add(line, member_for(line, flag), value, error);
}

static KeelStatus read_console(CommandLine *line, const Flag *flag, const char *value,
                               KeelError *error)
{
    line->wants_console = true;
    return set_text(line, flag, value, error);
}

// clang-format off
const Flag flags[] = {
    {"--headless", NULL, NULL, FOR_RUN,
     "open no window", .read = set_true, INTO(is_headless)},
    {"--frames", NULL, "N", FOR_RUN,
     "run N frames, then end", .read = read_frames},
    {"--fast", NULL, NULL, FOR_RUN,
     "never sleep: game time runs as fast as it can", .read = set_true, INTO(pace.is_fast)},
    {"--watch", NULL, NULL, FOR_RUN,
     "reload files when they are saved", .read = set_true, INTO(pace.is_watching)},
    {"--rate", NULL, "HZ", FOR_RUN | FOR_TEST,
     "frames a second (default 60)", .read = read_rate},
    {"--seed", NULL, "N", FOR_RUN | FOR_TEST,
     "seed math.random", .read = read_seed},
    {"--mod", NULL, "PATH", FOR_RUN | FOR_TEST | FOR_SETTINGS | FOR_CHECK | FOR_MODS,
     "load a mod after the game (repeatable)", .read = add_text, INTO(mods)},
    {"--game", NULL, "GAME", FOR_TEST | FOR_NEW | FOR_CHECK,
     "the game that the mod is for", .read = set_text, INTO(game_path)},
    {"--cpu-limit", NULL, "MS", FOR_RUN | FOR_TEST,
     "a mod's CPU time a frame (default 1000)", .read = read_cpu_limit},
    {"--memory-limit", NULL, "MIB", FOR_RUN | FOR_TEST,
     "a mod's memory (default 256)", .read = read_memory_limit},
    {"--user-dir", NULL, "DIR", FOR_RUN | FOR_SETTINGS | FOR_MODS,
     "keep the user's files in DIR", .read = set_text, INTO(user_folder)},
    {"--set", NULL, "PACKAGE:BLOCK.KEY=VALUE", FOR_RUN | FOR_TEST | FOR_SETTINGS,
     "override a setting, unsaved (repeatable)", .read = read_override},
    {"--trace", NULL, "FILE", FOR_RUN,
     "write a trace of the run, for Perfetto", .read = set_text, INTO(trace_path)},
    {"--screenshot", NULL, "FILE", FOR_RUN,
     "write the last frame to a PNG file", .read = read_screenshot},
    {"--console", NULL, "SOCKET", FOR_RUN,
     "let 'keel attach' in", .read = read_console, INTO(console_path), .is_value_optional = true},
    {"--listen", NULL, "[HOST:]PORT", FOR_RUN,
     "host a game; with --headless, a dedicated one", .read = read_listen},
    {"--connect", NULL, "[HOST:]PORT", FOR_RUN,
     "join a game", .read = read_connect},
    {"--password", NULL, "TEXT", FOR_RUN,
     "the password to ask for, or to join with", .read = set_text, INTO(net.password)},
    {"--player-name", NULL, "NAME", FOR_RUN,
     "the name to join under", .read = set_text, INTO(net.player_name)},
    {"--max-players", NULL, "N", FOR_RUN,
     "how many may join (default 32)", .read = read_max_players},
    {"--net-timeout", NULL, "SECONDS", FOR_RUN,
     "silence that ends a connection (default 5)", .read = read_net_timeout},
    {"--eval", "-e", "CODE", FOR_PROMPT,
     "run CODE instead of a prompt (repeatable)", .read = add_text, INTO(statements)},
    {"--json", NULL, NULL, FOR_PROMPT,
     "print results as JSON", .read = set_true, INTO(wants_json)},
    {"--pattern", "-p", "PATTERN", FOR_TEST,
     "run tests whose names match (repeatable)", .read = pass_to_luaunit},
    {"--exclude", "-x", "PATTERN", FOR_TEST,
     "skip tests whose names match (repeatable)", .read = pass_to_luaunit},
    {"--verbose", "-v", NULL, FOR_TEST,
     "name each test as it runs", .read = pass_to_luaunit},
    {"--quiet", "-q", NULL, FOR_TEST,
     "say less", .read = pass_to_luaunit},
    {"--failure", "-f", NULL, FOR_TEST,
     "stop at the first failure or error", .read = pass_to_luaunit},
    {"--error", "-e", NULL, FOR_TEST,
     "stop at the first error", .read = pass_to_luaunit},
    {"--shuffle", "-s", NULL, FOR_TEST,
     "run the tests in a random order", .read = pass_to_luaunit},
    {"--repeat", "-r", "N", FOR_TEST,
     "run each test N times", .read = read_repeat},
    {"--output", "-o", "FORMAT", FOR_TEST,
     "text (default), tap, junit or nil", .read = pass_to_luaunit},
    {"--name", "-n", "FILE", FOR_TEST,
     "the file for junit output", .read = pass_to_luaunit},
    {"--output", "-o", "FILE", FOR_PACK,
     "the zip (default NAME_VERSION.zip, here)", .read = read_zip_path},
    {"--version", NULL, NULL, FOR_PROGRAM,
     "print the version", .read = set_true, INTO(wants_version)},
    {"--help", "-h", NULL, FOR_ALL,
     "print this help", .read = set_true, INTO(wants_help)},
    {0},
};
// clang-format on

bool flag_is_for(const Flag *flag, const Command *command)
{
    return (flag->commands & (command ? command->bit : FOR_PROGRAM)) != 0;
}

static void explain_misplaced(const Flag *flag, const Command *command, KeelError *error)
{
    if (command) {
        keel_error_set(error, "'keel %s' has no option %s", command->name, flag->name);
    } else {
        keel_error_set(error, "%s must come after a command", flag->name);
    }
}

const Flag *flag_find(const Command *command, const char *name, size_t size, KeelError *error)
{
    char typed[64];
    (void)snprintf(typed, sizeof typed, "%.*s", (int)size, name);
    KeelNearest nearest = {.wanted = typed};
    const Flag *misplaced = NULL;
    for (const Flag *flag = flags; flag->name; flag++) {
        bool is_named = strcmp(typed, flag->name) == 0 ||
                        (flag->short_name && strcmp(typed, flag->short_name) == 0);
        if (flag_is_for(flag, command)) {
            if (is_named) {
                return flag;
            }
            keel_nearest_offer(&nearest, flag->name);
        } else if (strcmp(typed, flag->name) == 0) {
            misplaced = flag;
        }
    }
    if (misplaced) {
        explain_misplaced(misplaced, command, error);
    } else {
        keel_error_set(error, "unknown option '%s'%s", typed, keel_nearest_hint(&nearest));
    }
    return NULL;
}
