#include "bindings/net/server_settings.h"

#include "bindings/settings/shared_settings.h"
#include "core/net/call_messages.h"
#include "core/settings/server_layer.h"
#include "core/settings/spelling.h"
#include "core/value/table.h"

// What one client has been told.
typedef struct Told {
    uint64_t revision; // of the settings
    KeelValue texts;   // a table by name, or nil
} Told;

static KeelSettings *settings_in_use(const Runtime *runtime)
{
    const SettingsState *state = runtime_state(runtime, &settings_module);
    return state->settings;
}

static KeelStatus send_if_changed(KeelConnection *client, KeelNode *told, const KeelBuffer *name,
                                  const KeelBuffer *text)
{
    KeelValue old = keel_table_get_named(told, name->bytes, name->size);
    if (old.type == KEEL_STRING && old.string->size == text->size &&
        memcmp(old.string->bytes, keel_buffer_text(text), text->size) == 0) {
        return KEEL_OK;
    }
    KeelBuffer message = {.memory = name->memory};
    keel_setting_message_write(&message, name->bytes, text);
    KeelStatus status = keel_connection_send(client, KEEL_SEND_RELIABLY, &message);
    keel_buffer_free(&message);
    KeelValue copy = {0};
    if (status == KEEL_OK) {
        status = keel_string_new(name->memory, keel_buffer_text(text), text->size, &copy);
    }
    return status == KEEL_OK ? keel_table_take_named(told, name->bytes, copy, NULL) : status;
}

static KeelStatus send_setting(Runtime *runtime, KeelConnection *client, KeelNode *told,
                               const KeelSetting *setting)
{
    KeelBuffer name = {.memory = runtime->memory};
    KeelBuffer text = {.memory = runtime->memory};
    keel_setting_append_name(setting, &name);
    KeelStatus status = keel_spelling_write(&text, keel_setting_value(setting), NULL);
    if (status == KEEL_OK) {
        status = name.failed ? KEEL_NO_MEMORY : send_if_changed(client, told, &name, &text);
    }
    keel_buffer_free(&name);
    keel_buffer_free(&text);
    return status;
}

static void bring_up_to_date(Runtime *runtime, KeelConnection *client)
{
    const KeelSettings *settings = settings_in_use(runtime);
    Told *told = net_connection_state(client, &server_settings_feature);
    if (net_mode(runtime) != NET_SERVER || !settings || settings->revision == told->revision) {
        return;
    }
    told->revision = settings->revision;
    KeelStatus status =
        told->texts.type == KEEL_NIL ? keel_table_new(runtime->memory, &told->texts) : KEEL_OK;
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        size_t count = block->is_shared ? block->schema->field_count : 0;
        for (size_t i = 0; status == KEEL_OK && i < count; i++) {
            status = send_setting(runtime, client, told->texts.node, &block->items[i]);
        }
    }
    if (status != KEEL_OK) {
        KeelError reason;
        keel_error_set(&reason, "the server cannot send its settings: %s",
                       keel_status_text(status));
        net_drop(runtime, client, reason.message);
    }
}

static void send_changes(Runtime *runtime)
{
    for (KeelConnection *client = NULL; (client = net_next_connection(runtime, client));) {
        bring_up_to_date(runtime, client);
    }
}

static void forget_client(Runtime *runtime, KeelConnection *client)
{
    (void)runtime;
    const Told *told = net_connection_state(client, &server_settings_feature);
    keel_value_release(told->texts);
}

static KeelStatus receive_setting(Runtime *runtime, KeelConnection *connection,
                                  KeelMessageKind kind, KeelReader *body, KeelError *error)
{
    (void)connection;
    (void)kind;
    KeelValue name = {0};
    KeelValue text = {0};
    KeelStatus status = keel_setting_message_read(body, runtime->memory, &name, &text, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelSettings *settings = settings_open(runtime);
    status = settings ? keel_settings_impose(settings, name, text, error) : keel_fail_memory(error);
    keel_value_release(name);
    keel_value_release(text);
    return status;
}

static void restore_own_values(Runtime *runtime)
{
    KeelSettings *settings = settings_in_use(runtime);
    KeelError error;
    if (settings && keel_settings_lift(settings, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "cannot restore the settings: %s", error.message);
    }
}

const NetFeature server_settings_feature = {
    .connection_state_size = sizeof(Told),
    .close = restore_own_values,
    .join = bring_up_to_date,
    .leave = forget_client,
    .first_kind = KEEL_MESSAGE_SETTING,
    .last_kind = KEEL_MESSAGE_SETTING,
    .receive = receive_setting,
    .only_a_server = "sends settings",
    .send = send_changes,
};
