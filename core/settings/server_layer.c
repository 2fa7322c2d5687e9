#include "core/settings/server_layer.h"

#include "core/base/log.h"
#include "core/settings/edits.h"
#include "core/settings/spelling.h"
#include "core/value/table.h"

void keel_setting_append_name(const KeelSetting *setting, KeelBuffer *name)
{
    keel_buffer_format(name, "%s.%s", keel_block_id(setting->block),
                       keel_field_name(setting->field));
}

static bool read_server_text(const KeelSetting *setting, const char *name, const KeelString *text,
                             KeelLayers *layers)
{
    const KeelSettings *settings = setting->block->settings;
    KeelValue value = {0};
    KeelError cause;
    KeelStatus status =
        keel_spelling_read(setting->block->memory, setting->field, settings->options.schemas,
                           text->bytes, text->size, &value, &cause);
    if (status == KEEL_OK) {
        keel_layers_put(layers, KEEL_LAYER_SERVER, value);
    } else if (status != KEEL_NO_MEMORY) {
        keel_log(&settings->options.platform->output, settings->memory, KEEL_LOG_WARNING, NULL,
                 "the server's value is ignored: %s %s", name, cause.message);
    }
    return status != KEEL_NO_MEMORY;
}

bool keel_setting_read_server_layer(const KeelSetting *setting, KeelLayers *layers)
{
    const KeelSettings *settings = setting->block->settings;
    if (!setting->block->is_shared || settings->server_texts.type == KEEL_NIL) {
        return true;
    }
    KeelBuffer name = {.memory = settings->memory};
    keel_setting_append_name(setting, &name);
    bool is_read = !name.failed;
    if (is_read) {
        KeelValue text = keel_table_get_named(settings->server_texts.node, name.bytes, name.size);
        is_read =
            text.type == KEEL_NIL || read_server_text(setting, name.bytes, text.string, layers);
    }
    keel_buffer_free(&name);
    return is_read;
}

static KeelStatus follow_server(KeelSetting *setting, KeelError *error)
{
    KeelLayers layers = setting->layers;
    keel_layers_clear(&layers, KEEL_LAYER_SERVER);
    if (!keel_setting_read_server_layer(setting, &layers)) {
        return keel_fail_memory(error);
    }
    KeelStatus status = keel_setting_adopt(setting, layers, error);
    keel_value_release(layers.values[KEEL_LAYER_SERVER]);
    return status;
}

KeelStatus keel_settings_impose(KeelSettings *settings, KeelValue name, KeelValue text,
                                KeelError *error)
{
    if (settings->server_texts.type == KEEL_NIL &&
        keel_table_new(settings->memory, &settings->server_texts) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelStatus status = keel_table_set(settings->server_texts.node, name, text, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelSetting *setting = NULL;
    status =
        keel_settings_find_setting(settings, name.string->bytes, name.string->size, &setting, NULL);
    if (status != KEEL_OK || !setting->block->is_shared) {
        return status == KEEL_NO_MEMORY ? keel_fail_memory(error) : KEEL_OK;
    }
    // A step that cannot be undone now would stand in the way of all those before it.
    keel_settings_forget_history(setting->block);
    return follow_server(setting, error);
}

KeelStatus keel_settings_lift(KeelSettings *settings, KeelError *error)
{
    keel_value_release(settings->server_texts);
    settings->server_texts = (KeelValue){0};
    KeelStatus status = KEEL_OK;
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        for (size_t i = 0; block->is_shared && i < block->schema->field_count; i++) {
            KeelStatus followed = follow_server(&block->items[i], error);
            status = followed == KEEL_OK ? status : followed;
        }
    }
    return status;
}
