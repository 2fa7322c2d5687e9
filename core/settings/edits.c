#include "core/settings/edits.h"

#include "core/settings/spelling.h"

static const double SAVE_DELAY = 0.5; // seconds; gathers a burst of changes into one save

// New layers for one setting, borrowed.
typedef struct Edit {
    KeelSetting *setting;
    KeelLayers layers;
    KeelLayer target; // the files from this layer up are saved
    uint64_t step;    // 0 if it cannot be undone
} Edit;

static KeelStatus blame(const KeelSetting *setting, KeelStatus status, const KeelError *cause,
                        KeelError *error)
{
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    return keel_fail(error, status, "%s.%s %s", keel_block_id(setting->block),
                     keel_field_name(setting->field), cause->message);
}

static KeelStatus spell(const KeelSetting *setting, KeelValue value, KeelValue *text,
                        KeelError *error)
{
    KeelBuffer bytes = {.memory = setting->block->memory};
    KeelStatus status = keel_spelling_write(&bytes, value, error);
    if (status == KEEL_OK && bytes.size > KEEL_SETTING_TEXT_LIMIT) {
        status = keel_fail(error, KEEL_TOO_LARGE, "would take more than %d MiB in its file",
                           KEEL_SETTING_TEXT_LIMIT >> 20);
    }
    if (status == KEEL_OK) {
        status = keel_string_new(bytes.memory, keel_buffer_text(&bytes), bytes.size, text);
    }
    keel_buffer_free(&bytes);
    return status;
}

// Writes to the struct, unless the value came from there.
static KeelStatus show_value(KeelSetting *setting, KeelValue value, KeelError *error)
{
    KeelNode *values = setting->block->values.node;
    size_t index = keel_setting_index(setting);
    KeelStatus status = KEEL_OK;
    if (!keel_value_equal(keel_struct_get(values, index), value)) {
        status = keel_struct_set(values, index, value, error);
    }
    if (status == KEEL_OK) {
        keel_list_remove(&setting->written);
    }
    return status;
}

// Does all of an edit that can fail, and leaves the owned texts that its files will hold.
static KeelStatus prepare(const Edit *edit, KeelValue *texts, KeelError *error)
{
    KeelSettings *settings = edit->setting->block->settings;
    if (edit->target < KEEL_FILE_LAYER_COUNT && edit->setting->layers.is_set[KEEL_LAYER_SERVER]) {
        return keel_fail(error, KEEL_REFUSED, "is the server's to change while you are connected");
    }
    if (!keel_array_reserve(settings->memory, &settings->changes, settings->changes.count + 1) ||
        !keel_array_reserve(settings->memory, &settings->history, settings->history.count + 1)) {
        return KEEL_NO_MEMORY;
    }
    for (size_t layer = edit->target; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        KeelStatus status = keel_store_reserve(&settings->stores[layer]) ? KEEL_OK : KEEL_NO_MEMORY;
        if (status == KEEL_OK && edit->layers.is_set[layer]) {
            status = spell(edit->setting, edit->layers.values[layer], &texts[layer], error);
        }
        if (status != KEEL_OK) {
            return status;
        }
    }
    return show_value(edit->setting, keel_layers_value(&edit->layers, edit->setting->field), error);
}

static void queue_save(const Edit *edit, const KeelValue *texts)
{
    const KeelSetting *setting = edit->setting;
    KeelSettings *settings = setting->block->settings;
    for (size_t layer = edit->target; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        KeelStore *store = &settings->stores[layer];
        keel_store_edit(store, (KeelStoreEdit){setting->block->schema->name, setting->field->name,
                                               texts[layer]});
        double due = keel_now(settings->options.platform) + SAVE_DELAY;
        settings->save_at = due < settings->save_at ? due : settings->save_at;
    }
}

static void drop_undo(KeelSettings *settings, size_t index)
{
    keel_layers_release(settings->history.items[index].layers);
    keel_array_remove(&settings->history, index);
}

static KeelUndo *find_undo(const Edit *edit)
{
    // Spares the reset of a large block a search for each of its settings.
    if (edit->step > edit->setting->highest_step) {
        return NULL;
    }
    const KeelSettings *settings = edit->setting->block->settings;
    for (size_t i = 0; i < settings->history.count; i++) {
        KeelUndo *undo = &settings->history.items[i];
        if (undo->step == edit->step && undo->setting == edit->setting) {
            return undo;
        }
    }
    return NULL;
}

static void drop_steps_over_limit(KeelSettings *settings)
{
    KeelUndo *history = settings->history.items;
    size_t steps = 1;
    for (size_t i = 1; i < settings->history.count; i++) {
        steps += history[i].step != history[i - 1].step;
    }
    size_t dropped = 0;
    for (; steps > KEEL_UNDO_LIMIT && history[dropped].step == history[0].step; dropped++) {
        keel_layers_release(history[dropped].layers);
    }
    settings->history.count -= dropped;
    memmove(history, history + dropped, settings->history.count * sizeof *history);
}

static void remember(const Edit *edit)
{
    KeelUndo *known = find_undo(edit);
    if (known) {
        known->target = edit->target < known->target ? edit->target : known->target;
        return;
    }
    KeelSetting *setting = edit->setting;
    KeelSettings *settings = setting->block->settings;
    KeelUndo *undo = &settings->history.items[settings->history.count++];
    *undo = (KeelUndo){edit->step, setting, keel_layers_retain(setting->layers), edit->target};
    setting->highest_step = edit->step > setting->highest_step ? edit->step : setting->highest_step;
    if (settings->history.count > 1 && undo[-1].step != undo->step) {
        drop_steps_over_limit(settings);
    }
}

// Room has been reserved.
static void queue_change(const KeelSetting *setting, KeelValue value, KeelValue old, uint64_t step)
{
    KeelSettings *settings = setting->block->settings;
    settings->changes.items[settings->changes.count++] = (KeelSettingChange){
        .id = keel_value_retain(setting->block->schema->name),
        .key = keel_value_retain(setting->field->name),
        .value = keel_value_retain(value),
        .old = keel_value_retain(old),
        .step = step,
    };
}

static void finish(const Edit *edit)
{
    KeelSetting *setting = edit->setting;
    KeelBlock *block = setting->block;
    KeelValue old = keel_setting_value(setting);
    KeelValue value = keel_layers_value(&edit->layers, setting->field);
    if (block->written && !keel_value_equal(value, old)) {
        queue_change(setting, value, old, edit->step);
        if (edit->step != 0) {
            remember(edit);
        }
    }
    block->settings->revision++;
    setting->is_edited |= edit->target < KEEL_FILE_LAYER_COUNT;
    KeelLayers replaced = setting->layers;
    setting->layers = keel_layers_retain(edit->layers);
    keel_layers_release(replaced);
}

static KeelStatus apply(const Edit *edit, KeelError *error)
{
    KeelValue texts[KEEL_FILE_LAYER_COUNT] = {0};
    KeelError cause;
    KeelStatus status = prepare(edit, texts, &cause);
    if (status == KEEL_OK) {
        queue_save(edit, texts);
        finish(edit);
    }
    for (size_t layer = 0; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        keel_value_release(texts[layer]);
    }
    return status == KEEL_OK ? KEEL_OK : blame(edit->setting, status, &cause, error);
}

static uint64_t begin_step(KeelSettings *settings)
{
    return settings->cause ? settings->cause->step : ++settings->last_step;
}

// An edit that leaves only the layers below the setting's file.
static Edit begin_edit(KeelSetting *setting, uint64_t step)
{
    const KeelBlock *block = setting->block;
    KeelLayer target = block->is_personal ? KEEL_LAYER_USER : block->settings->target;
    Edit edit = {setting, setting->layers, target, step};
    for (KeelLayer layer = target; layer < KEEL_LAYER_COUNT; layer++) {
        keel_layers_clear(&edit.layers, layer);
    }
    return edit;
}

static KeelStatus take_value(KeelSetting *setting, KeelValue value, KeelError *error)
{
    Edit edit = begin_edit(setting, begin_step(setting->block->settings));
    keel_layers_put(&edit.layers, edit.target, value);
    KeelStatus status = apply(&edit, error);
    keel_value_release(value);
    return status;
}

static KeelStatus commit_setting(KeelSetting *setting, KeelError *error)
{
    const KeelBlock *block = setting->block;
    KeelValue written = keel_struct_get(block->values.node, keel_setting_index(setting));
    if (keel_value_equal(written, keel_setting_value(setting))) {
        keel_list_remove(&setting->written);
        return KEEL_OK;
    }
    KeelValue copy = {0};
    KeelStatus status = keel_value_copy(block->memory, written, &copy);
    status = status == KEEL_OK ? take_value(setting, copy, error) : keel_fail_memory(error);
    if (status != KEEL_OK) {
        // Should this fail too, the setting stays in the list for the next commit.
        (void)show_value(setting, keel_setting_value(setting), NULL);
    }
    return status;
}

KeelStatus keel_settings_commit(KeelSettings *settings, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && settings->written.first) {
        KeelLink *first = settings->written.first;
        status = commit_setting(KEEL_CONTAINER(first, KeelSetting, written), error);
    }
    return status;
}

KeelStatus keel_setting_assign(KeelSetting *setting, const char *text, KeelError *error)
{
    const KeelBlock *block = setting->block;
    KeelValue value = {0};
    KeelError cause;
    KeelStatus status =
        keel_spelling_read(block->memory, setting->field, block->settings->options.schemas, text,
                           strlen(text), &value, &cause);
    return status == KEEL_OK ? take_value(setting, value, error)
                             : blame(setting, status, &cause, error);
}

// Spells the value out in the edit's file, unless the layers give it as they are.
static void aim_at(Edit *edit, KeelValue value)
{
    if (!keel_value_equal(keel_layers_value(&edit->layers, edit->setting->field), value)) {
        keel_layers_put(&edit->layers, edit->target, value);
    }
}

static KeelStatus reset_setting(KeelSetting *setting, uint64_t step, KeelError *error)
{
    Edit edit = begin_edit(setting, step);
    aim_at(&edit, setting->field->initial);
    return apply(&edit, error);
}

KeelStatus keel_block_reset(KeelBlock *block, KeelSetting *only, KeelError *error)
{
    uint64_t step = begin_step(block->settings);
    if (only) {
        return reset_setting(only, step, error);
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < block->schema->field_count; i++) {
        status = reset_setting(&block->items[i], step, error);
    }
    return status;
}

// Layers below the change stay as they are now. If the old value came from one that has changed
// since, it goes to the file of the change.
static KeelStatus restore(const KeelUndo *undo, KeelError *error)
{
    Edit edit = {undo->setting, undo->layers, undo->target, 0};
    for (size_t layer = 0; layer < undo->target; layer++) {
        edit.layers.values[layer] = undo->setting->layers.values[layer];
        edit.layers.is_set[layer] = undo->setting->layers.is_set[layer];
    }
    aim_at(&edit, keel_layers_value(&undo->layers, undo->setting->field));
    return apply(&edit, error);
}

KeelStatus keel_settings_undo(KeelSettings *settings, const char *package, KeelError *error)
{
    uint64_t step = 0;
    for (size_t end = settings->history.count; end > 0; end--) {
        KeelUndo undo = settings->history.items[end - 1];
        if ((package && strcmp(undo.setting->block->package, package) != 0) ||
            (step != 0 && undo.step != step)) {
            continue;
        }
        step = undo.step;
        KeelStatus status = restore(&undo, error);
        if (status != KEEL_OK) {
            return status;
        }
        drop_undo(settings, end - 1);
    }
    return step != 0 ? KEEL_OK : keel_fail(error, KEEL_NOT_FOUND, "there is nothing to undo");
}

void keel_settings_forget_history(const KeelBlock *block)
{
    KeelSettings *settings = block->settings;
    for (size_t end = settings->history.count; end > 0; end--) {
        if (settings->history.items[end - 1].setting->block == block) {
            drop_undo(settings, end - 1);
        }
    }
}

KeelStatus keel_setting_adopt(KeelSetting *setting, KeelLayers layers, KeelError *error)
{
    return apply(&(Edit){setting, layers, .target = KEEL_FILE_LAYER_COUNT}, error);
}

void keel_block_queue_differences(const KeelBlock *block, const KeelBlock *old)
{
    KeelSettings *settings = block->settings;
    for (size_t i = 0; i < block->schema->field_count; i++) {
        const KeelSetting *setting = &block->items[i];
        const KeelSetting *before = keel_setting_counterpart(setting, old);
        if (before && !setting->is_edited &&
            !keel_value_equal(keel_setting_value(setting), keel_setting_value(before)) &&
            keel_array_reserve(settings->memory, &settings->changes, settings->changes.count + 1)) {
            queue_change(setting, keel_setting_value(setting), keel_setting_value(before), 0);
        }
    }
}

bool keel_settings_next_change(KeelSettings *settings, KeelSettingChange *change)
{
    if (settings->changes.count == 0) {
        return false;
    }
    *change = settings->changes.items[settings->announced_count++];
    if (settings->announced_count == settings->changes.count) {
        settings->announced_count = 0;
        settings->changes.count = 0;
    }
    return true;
}

void keel_setting_change_release(KeelSettingChange change)
{
    keel_value_release(change.id);
    keel_value_release(change.key);
    keel_value_release(change.value);
    keel_value_release(change.old);
}
