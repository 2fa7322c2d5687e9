#include "core/prefab/net_trait.h"

#include "core/base/text.h"
#include "core/prefab/tables.h"
#include "core/value/describe.h"

#include <math.h>

typedef struct Option {
    const char *key;
    size_t member;            // of a KeelNetOptions
    const char *const *words; // for a switch that is given as a word: the one for off, then for on
} Option;

#define OPTION(name)                                                                               \
    {                                                                                              \
        .key = #name, .member = offsetof(KeelNetOptions, name)                                     \
    }

static const double BEYOND_ANY_DISTANCE = 4 * KEEL_COORDINATE_LIMIT;

static const char *const movements[] = {"server", "owner", NULL};

static const Option numbers[] = {OPTION(cull_distance), OPTION(priority), OPTION(max_speed)};

static const Option switches[] = {
    OPTION(always_relevant),
    OPTION(only_relevant_to_owner),
    OPTION(use_owner_relevancy),
    {"movement", offsetof(KeelNetOptions, is_moved_by_owner), movements},
};

static double *number_in(KeelNetOptions *options, const Option *option)
{
    return (double *)(void *)((char *)options + option->member);
}

static bool *switch_in(KeelNetOptions *options, const Option *option)
{
    return (bool *)((char *)options + option->member);
}

static bool has_net(KeelTraitValue value)
{
    return value.value.type == KEEL_INTEGER;
}

static KeelTraitValue pack(KeelNetOptions options)
{
    int64_t bits = (int64_t)options.dormancy << KEEL_COUNT(switches);
    for (size_t i = 0; i < KEEL_COUNT(switches); i++) {
        bits |= (int64_t)*switch_in(&options, &switches[i]) << i;
    }
    return (KeelTraitValue){{options.cull_distance, options.priority, options.max_speed},
                            keel_integer(bits)};
}

static KeelNetOptions unpack(KeelTraitValue value)
{
    KeelNetOptions options = {
        .cull_distance = value.vector.x,
        .priority = value.vector.y,
        .max_speed = value.vector.z,
        .dormancy = (KeelDormancy)(value.value.integer >> KEEL_COUNT(switches)),
    };
    for (size_t i = 0; i < KEEL_COUNT(switches); i++) {
        *switch_in(&options, &switches[i]) = value.value.integer >> i & 1;
    }
    return options;
}

// Its index, or -1.
static int find_word(const char *const *words, KeelValue given)
{
    for (int i = 0; keel_is_text(given) && words[i]; i++) {
        if (strcmp(words[i], keel_text_of(given)) == 0) {
            return i;
        }
    }
    return -1;
}

static KeelStatus refuse(const char *key, const char *expected, KeelValue given, KeelError *error)
{
    return keel_fail(error, KEEL_INVALID, "must have %s for '%s', got %s", expected, key,
                     keel_value_brief(given).text);
}

static KeelStatus read_number(const Option *option, KeelValue given, KeelNetOptions *options,
                              KeelError *error)
{
    double number = NAN;
    if (keel_is_number(given)) {
        number = given.type == KEEL_FLOAT ? given.number : (double)given.integer;
    }
    if (!(number >= 0)) {
        return refuse(option->key, "a number of 0 or more", given, error);
    }
    // A snapshot must fit in JSON, so only a default may be infinite.
    KeelNetOptions defaults = keel_net_defaults;
    bool is_default = number == *number_in(&defaults, option);
    *number_in(options, option) = is_default ? number : fmin(number, BEYOND_ANY_DISTANCE);
    return KEEL_OK;
}

static KeelStatus read_switch(const Option *option, KeelValue given, KeelNetOptions *options,
                              KeelError *error)
{
    if (option->words && find_word(option->words, given) < 0) {
        return refuse(option->key, "\"server\" or \"owner\"", given, error);
    }
    if (!option->words && given.type != KEEL_BOOLEAN) {
        return refuse(option->key, "true or false", given, error);
    }
    *switch_in(options, option) = option->words ? find_word(option->words, given) : given.boolean;
    return KEEL_OK;
}

static KeelStatus read_dormancy(KeelValue given, KeelNetOptions *options, KeelError *error)
{
    int dormancy = find_word(keel_dormancy_names, given);
    if (dormancy < 0) {
        return refuse("dormancy", "\"never\", \"awake\", \"partial\", \"all\" or \"initial\"",
                      given, error);
    }
    options->dormancy = (KeelDormancy)dormancy;
    return KEEL_OK;
}

static bool is_key(KeelNearest *nearest, const char *key)
{
    keel_nearest_offer(nearest, key);
    return strcmp(nearest->wanted, key) == 0;
}

static KeelStatus read_option(KeelPair pair, KeelNetOptions *options, KeelError *error)
{
    KeelNearest nearest = {.wanted = keel_is_text(pair.key) ? keel_text_of(pair.key) : ""};
    for (size_t i = 0; i < KEEL_COUNT(numbers); i++) {
        if (is_key(&nearest, numbers[i].key)) {
            return read_number(&numbers[i], pair.value, options, error);
        }
    }
    for (size_t i = 0; i < KEEL_COUNT(switches); i++) {
        if (is_key(&nearest, switches[i].key)) {
            return read_switch(&switches[i], pair.value, options, error);
        }
    }
    if (is_key(&nearest, "dormancy")) {
        return read_dormancy(pair.value, options, error);
    }
    if (is_key(&nearest, "owner")) {
        bool can_own = pair.value.type == KEEL_PLAYER || pair.value.type == KEEL_ACTOR;
        return can_own ? KEEL_OK : refuse("owner", "a player or an actor", pair.value, error);
    }
    return keel_fail(error, KEEL_INVALID, "unknown key %s%s", keel_value_brief(pair.key).text,
                     keel_nearest_hint(&nearest));
}

KeelStatus keel_net_trait_read(KeelValue given, KeelTraitValue *value, KeelError *error)
{
    if (given.type != KEEL_TABLE && given.type != KEEL_BOOLEAN) {
        return keel_fail(error, KEEL_INVALID, "must be a table of options, true or false, got %s",
                         keel_value_brief(given).text);
    }
    if (given.type == KEEL_BOOLEAN && !given.boolean) {
        *value = keel_trait_default(KEEL_TRAIT_NET);
        return KEEL_OK;
    }
    KeelNetOptions options = has_net(*value) ? unpack(*value) : keel_net_defaults;
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(given, &cursor, &pair);) {
        status = read_option(pair, &options, error);
    }
    *value = pack(options);
    return status;
}

static bool put(KeelMemory *memory, KeelValue *table, const char *key, KeelValue value)
{
    return keel_put_named(memory, table, key, value, NULL) == KEEL_OK;
}

static bool put_word(KeelMemory *memory, KeelValue *table, const char *key, const char *word)
{
    KeelValue text = {0};
    return keel_string_new(memory, word, strlen(word), &text) == KEEL_OK &&
           put(memory, table, key, text);
}

static bool put_options(KeelMemory *memory, KeelValue *table, KeelNetOptions options)
{
    KeelNetOptions defaults = keel_net_defaults;
    bool is_put = options.dormancy == defaults.dormancy ||
                  put_word(memory, table, "dormancy", keel_dormancy_names[options.dormancy]);
    for (const Option *option = numbers; is_put && option < numbers + KEEL_COUNT(numbers);
         option++) {
        double number = *number_in(&options, option);
        is_put = number == *number_in(&defaults, option) ||
                 put(memory, table, option->key, keel_float(number));
    }
    for (const Option *option = switches; is_put && option < switches + KEEL_COUNT(switches);
         option++) {
        if (*switch_in(&options, option)) {
            is_put = option->words ? put_word(memory, table, option->key, option->words[1])
                                   : put(memory, table, option->key, keel_boolean(true));
        }
    }
    return is_put;
}

bool keel_net_trait_write(KeelMemory *memory, KeelTraitValue value, KeelValue *written)
{
    KeelValue table = {0};
    if (has_net(value) && !put_options(memory, &table, unpack(value))) {
        keel_value_release(table);
        return false;
    }
    *written = table.type == KEEL_NIL ? keel_boolean(has_net(value)) : table;
    return true;
}

KeelTraitValue keel_net_trait_get(const KeelActor *actor)
{
    const KeelNetActor *net = keel_actor_net(actor);
    bool is_shown = net && !(actor->flags & KEEL_ACTOR_STATE);
    return is_shown ? pack(net->options) : keel_trait_default(KEEL_TRAIT_NET);
}

KeelStatus keel_net_trait_set(KeelWorld *world, KeelActor *actor, KeelTraitValue value)
{
    if (actor->flags & KEEL_ACTOR_STATE) {
        return KEEL_OK;
    }
    if (has_net(value)) {
        KeelNetOptions options = unpack(value);
        return keel_net_actor_configure(world, actor, &options);
    }
    if (!keel_actor_is_replica(actor)) {
        keel_net_actor_remove(world, actor);
    }
    return KEEL_OK;
}
