#include "bindings/settings/page_tables.h"

#include "bindings/settings/shared_settings.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/class.h"
#include "bindings/vm/scratch.h"
#include "bindings/vm/table_fields.h"
#include "core/settings/listing.h"

static int free_pages(lua_State *L)
{
    keel_pages_free(lua_touserdata(L, 1));
    return 0;
}

static const Class pages_class = {
    .name = "arranged pages",
    .metamethods = (const luaL_Reg[]){{"__gc", free_pages}, {"__close", free_pages}, {NULL, NULL}},
};

const KeelPages *push_arranged_pages(lua_State *L, KeelPageFilter filter)
{
    const Runtime *runtime = runtime_of(L);
    const KeelSettings *settings = settings_of(L);
    KeelPages *pages = class_new(L, &pages_class, sizeof *pages, 0);
    lua_toclose(L, -1);

    size_t total = runtime->packages.count + 1;
    KeelPageSource *sources = lua_newuserdatauv(L, total * sizeof *sources, 0);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        const Package *package = i + 1 < total ? runtime->packages.items[i] : runtime->builtin;
        if (package && !package->vm.is_stopped) {
            const KeelManifest *manifest = &package->manifest;
            sources[count++] =
                (KeelPageSource){manifest->name, manifest->title, manifest->extra_of};
        }
    }
    check_status(L, keel_pages_arrange(settings, sources, count, filter, pages));
    lua_pop(L, 1);
    return pages;
}

static void set_value(lua_State *L, const char *name, KeelValue value)
{
    push_value(L, value);
    lua_setfield(L, -2, name);
}

/// One setting, with its declaration.
/// @class keel.SettingsField
/// @field key string
/// @field label string the key, unless it has one
/// @field category? string
/// @field description? string
/// @field value any a copy
/// @field default any
/// @field changed boolean whether the value differs from the default
/// @field type string
/// @field min? number
/// @field max? number
/// @field choices? any[]
/// @field base? string
/// @field exclude_base? boolean

static void push_field_table(lua_State *L, const KeelSetting *setting)
{
    const KeelField *field = setting->field;
    lua_newtable(L);
    set_value(L, "key", field->name);
    set_value(L, "label", field->label.type == KEEL_NIL ? field->name : field->label);
    set_value(L, "category", field->category);
    set_value(L, "description", field->description);
    set_value(L, "value", keel_setting_value(setting));
    set_value(L, "default", field->initial);
    set_value(L, "changed", keel_boolean(keel_setting_is_changed(setting)));
    set_text_field(L, "type", keel_field_type_name(field->type));
    set_value(L, "min", field->min);
    set_value(L, "max", field->max);
    set_value(L, "choices", field->choices);
    if (field->filter.base.type != KEEL_NIL) {
        set_value(L, "base", field->filter.base);
        set_value(L, "exclude_base", keel_boolean(field->filter.exclude_base));
    }
}

/// A block in its place on a page.
/// @class keel.SettingsBlock
/// @field id string "package:name"
/// @field name string without the page's name
/// @field topic string
/// @field collapsed boolean true for all but the first of a page
/// @field changed integer how many of its values differ from their defaults
/// @field extra? string the title of the extra that it comes from
/// @field fields keel.SettingsField[]

static void push_block_table(lua_State *L, const KeelPlacement *placement)
{
    const KeelBlock *block = placement->block;
    lua_newtable(L);
    set_text_field(L, "id", keel_block_id(block));
    set_text_field(L, "name", placement->name);
    set_text_field(L, "topic", placement->topic);
    set_value(L, "collapsed", keel_boolean(!placement->starts_page));
    set_value(L, "changed", keel_integer((int64_t)placement->changed));
    set_text_field(L, "extra", placement->extra);
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t i = 0; i < block->schema->field_count; i++) {
        if (placement->is_shown[i]) {
            push_field_table(L, &block->items[i]);
            lua_rawseti(L, -2, ++count);
        }
    }
    lua_setfield(L, -2, "fields");
}

/// A page of settings.
/// @class keel.SettingsPage
/// @field name string
/// @field blocks keel.SettingsBlock[]

void push_page_tables(lua_State *L, const KeelPages *pages)
{
    lua_newtable(L);
    lua_Integer page_count = 0;
    for (size_t i = 0; i < pages->count;) {
        lua_newtable(L);
        set_text_field(L, "name", pages->items[i].page);
        lua_newtable(L);
        lua_Integer block_count = 0;
        do {
            push_block_table(L, &pages->items[i++]);
            lua_rawseti(L, -2, ++block_count);
        } while (i < pages->count && !pages->items[i].starts_page);
        lua_setfield(L, -2, "blocks");
        lua_rawseti(L, -2, ++page_count);
    }
}

KeelStatus push_listed_pages(lua_State *L, const char *package, const char *name, KeelError *error)
{
    const KeelPages *pages = push_arranged_pages(L, (KeelPageFilter){0});
    const char *page = NULL;
    KeelStatus status =
        name ? keel_pages_find_page(settings_of(L), pages, package, name, &page, error) : KEEL_OK;
    if (status == KEEL_OK) {
        KeelBuffer *text = push_scratch(L);
        keel_pages_list(pages, page, text);
        push_buffer_text(L, text);
    }
    return status;
}

KeelStatus print_pages(lua_State *L, const char *package, const char *name, KeelError *error)
{
    int top = lua_gettop(L);
    KeelStatus status = push_listed_pages(L, package, name, error);
    if (status == KEEL_OK) {
        const KeelOutput *output = &runtime_of(L)->platform->output;
        output->print(output->context, lua_tostring(L, -1), lua_rawlen(L, -1));
    }
    lua_settop(L, top);
    return status;
}
