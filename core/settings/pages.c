#include "core/settings/pages.h"

#include "core/base/text.h"
#include "core/settings/naming.h"

static const char GENERAL[] = "General";
static const char BUILTIN_PACKAGE[] = "keel";

typedef struct Arranger {
    const KeelSettings *settings;
    const KeelPageSource *sources;
    size_t source_count;
    KeelPageFilter filter;
} Arranger;

// The page that a title names first; of two that start together, the longer.
typedef struct NamedPage {
    const char *page;
    const char *at;
} NamedPage;

static const KeelPageSource *find_source(const Arranger *arranger, const char *name)
{
    for (size_t i = 0; name && i < arranger->source_count; i++) {
        if (strcmp(arranger->sources[i].name, name) == 0) {
            return &arranger->sources[i];
        }
    }
    return NULL;
}

static void offer_page(NamedPage *named, const char *title, const char *page)
{
    const char *at = page ? keel_naming_find(title, page) : NULL;
    if (at && (!named->page || at < named->at ||
               (at == named->at && strlen(page) > strlen(named->page)))) {
        *named = (NamedPage){page, at};
    }
}

// NULL unless the title is that of a bridge and names a page.
static const char *bridged_page(const Arranger *arranger, const char *title)
{
    NamedPage named = {0};
    if (!keel_naming_is_bridge(title)) {
        return NULL;
    }
    for (size_t i = 0; i < arranger->source_count; i++) {
        const KeelPageSource *source = &arranger->sources[i];
        if (!find_source(arranger, source->extra_of) && !keel_naming_is_bridge(source->title)) {
            offer_page(&named, title, source->title);
        }
    }
    for (KeelBlock *block = NULL; (block = keel_settings_next(arranger->settings, block));) {
        offer_page(&named, title, block->page);
    }
    return named.page;
}

// The page that an extra joins. NULL for a package that is none, or whose `extra_of` leads in a
// circle.
static const char *joined_page(const Arranger *arranger, const KeelPageSource *source)
{
    const KeelPageSource *last = source;
    for (size_t steps = 0; steps < arranger->source_count; steps++) {
        const KeelPageSource *next = find_source(arranger, last->extra_of);
        if (!next) {
            const char *page = bridged_page(arranger, last->title);
            return page || last == source ? page : last->title;
        }
        last = next;
    }
    return NULL;
}

// Only a page's own block can be General: an extra's goes by the extra's name.
static bool name_block(KeelMemory *memory, KeelPlacement *placement)
{
    KeelBuffer name = {.memory = memory};
    keel_naming_shorten(&name, keel_block_name(placement->block), placement->page);
    if (name.size == 0 && placement->extra) {
        keel_naming_shorten(&name, placement->extra, placement->page);
    }
    if (name.size == 0) {
        keel_buffer_append_text(&name, placement->extra ? placement->extra : GENERAL);
    }
    placement->name = name.bytes;
    placement->is_general =
        !placement->extra && keel_text_equal_ignoring_case(keel_buffer_text(&name), GENERAL);
    return !name.failed;
}

static const char *find_topic(const Arranger *arranger, const KeelPlacement *placement)
{
    const KeelPageSource *builtin = find_source(arranger, BUILTIN_PACKAGE);
    const char *topic = placement->block->topic;
    topic = topic ? topic : keel_naming_topic(placement->name);
    topic = topic ? topic : keel_naming_topic(placement->page);
    if (!topic && builtin && keel_text_equal_ignoring_case(placement->page, builtin->title)) {
        return GENERAL;
    }
    return topic ? topic : "Gameplay";
}

static void add_searched(KeelBuffer *text, const char *part)
{
    keel_text_fold(text, part, strlen(part));
    keel_buffer_append_byte(text, ' ');
}

static void add_searched_field(KeelBuffer *text, const KeelField *field)
{
    const KeelValue parts[] = {field->name, field->label, field->category, field->description};
    for (size_t i = 0; i < KEEL_COUNT(parts); i++) {
        if (parts[i].type == KEEL_STRING) {
            add_searched(text, parts[i].string->bytes);
        }
    }
}

// Each word is ended with a NUL in turn, and then with its space again.
static bool has_all_words(const char *text, char *words)
{
    bool has_all = true;
    for (char *space = NULL; has_all && (space = strchr(words, ' ')); words = space + 1) {
        *space = '\0';
        has_all = strstr(text, words) != NULL;
        *space = ' ';
    }
    return has_all;
}

static bool search_block(KeelMemory *memory, const char *search, KeelPlacement *placement,
                         bool *is_found)
{
    KeelBuffer words = {.memory = memory};
    KeelBuffer text = {.memory = memory};
    add_searched(&words, search);
    add_searched(&text, placement->page);
    add_searched(&text, placement->name);
    add_searched(&text, keel_block_name(placement->block));
    size_t names_size = text.size;
    *is_found = !words.failed && has_all_words(keel_buffer_text(&text), words.bytes);
    for (size_t i = 0; !words.failed && i < placement->block->schema->field_count; i++) {
        keel_buffer_truncate(&text, names_size);
        add_searched_field(&text, placement->block->items[i].field);
        placement->is_shown[i] = has_all_words(keel_buffer_text(&text), words.bytes);
        *is_found |= placement->is_shown[i];
    }
    bool is_done = !words.failed && !text.failed;
    keel_buffer_free(&words);
    keel_buffer_free(&text);
    return is_done;
}

// False when out of memory, here and below.
static bool fill_placement(const Arranger *arranger, KeelPlacement *placement)
{
    bool *is_wanted = &placement->is_wanted;
    KeelMemory *memory = arranger->settings->memory;
    const KeelPageFilter *filter = &arranger->filter;
    size_t count = placement->block->schema->field_count;
    placement->is_shown = keel_allocate(memory, count * sizeof(bool));
    if (!placement->is_shown || !name_block(memory, placement) ||
        !search_block(memory, filter->search ? filter->search : "", placement, is_wanted)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        placement->changed += keel_setting_is_changed(&placement->block->items[i]);
    }
    placement->topic = find_topic(arranger, placement);
    *is_wanted &= !filter->topic || keel_text_equal_ignoring_case(filter->topic, placement->topic);
    return true;
}

static int rank(const KeelPlacement *placement)
{
    return placement->extra ? 2 : !placement->is_general;
}

// A page stands where its first block put it, and keeps that block's spelling.
static void insert_placement(KeelPages *pages, KeelPlacement placement)
{
    size_t at = 0;
    while (at < pages->count &&
           !keel_text_equal_ignoring_case(pages->items[at].page, placement.page)) {
        at++;
    }
    placement.page = at < pages->count ? pages->items[at].page : placement.page;
    while (at < pages->count && pages->items[at].page == placement.page &&
           rank(&pages->items[at]) <= rank(&placement)) {
        at++;
    }
    memmove(pages->items + at + 1, pages->items + at, (pages->count - at) * sizeof placement);
    pages->items[at] = placement;
    pages->count++;
}

static void free_placement(KeelPlacement *placement)
{
    keel_free(placement->name);
    keel_free(placement->is_shown);
}

static bool place_package(const Arranger *arranger, const KeelPageSource *source, KeelPages *pages)
{
    const char *joined = joined_page(arranger, source);
    const char *page = joined ? joined : source->title;
    for (KeelBlock *block = NULL; (block = keel_settings_next(arranger->settings, block));) {
        if (strcmp(block->package, source->name) != 0) {
            continue;
        }
        KeelPlacement placement = {
            .block = block,
            .page = block->page ? block->page : page,
            .extra = joined ? source->title : NULL,
        };
        if (!fill_placement(arranger, &placement)) {
            free_placement(&placement);
            return false;
        }
        insert_placement(pages, placement);
    }
    return true;
}

// Done last, so that a filter changes neither the order nor the spelling of the pages.
static void drop_unwanted(KeelPages *pages)
{
    size_t kept = 0;
    for (size_t i = 0; i < pages->count; i++) {
        if (pages->items[i].is_wanted) {
            pages->items[kept++] = pages->items[i];
        } else {
            free_placement(&pages->items[i]);
        }
    }
    pages->count = kept;
}

KeelStatus keel_pages_arrange(const KeelSettings *settings, const KeelPageSource *sources,
                              size_t source_count, KeelPageFilter filter, KeelPages *pages)
{
    Arranger arranger = {settings, sources, source_count, filter};
    *pages = (KeelPages){0};
    bool is_done = keel_array_reserve(settings->memory, pages, settings->blocks.count + 1);
    for (size_t i = 0; is_done && i < source_count; i++) {
        is_done = place_package(&arranger, &sources[i], pages);
    }
    if (!is_done) {
        keel_pages_free(pages);
        return KEEL_NO_MEMORY;
    }
    drop_unwanted(pages);
    for (size_t i = 0; i < pages->count; i++) {
        KeelPlacement *placement = &pages->items[i];
        placement->starts_page =
            i == 0 || filter.is_ungrouped || placement[-1].page != placement->page;
        if (filter.is_ungrouped) {
            placement->page = keel_block_name(placement->block);
        }
    }
    return KEEL_OK;
}

void keel_pages_free(KeelPages *pages)
{
    for (size_t i = 0; i < pages->count; i++) {
        free_placement(&pages->items[i]);
    }
    keel_array_free(pages);
}

const KeelPlacement *keel_pages_find(const KeelPages *pages, const KeelBlock *block)
{
    for (size_t i = 0; i < pages->count; i++) {
        if (pages->items[i].block == block) {
            return &pages->items[i];
        }
    }
    return NULL;
}

void keel_placement_location(const KeelPlacement *placement, KeelBuffer *out)
{
    keel_buffer_format(out, "Settings > %s", placement->page);
    if (!placement->is_general) {
        keel_buffer_format(out, " > %s", placement->name);
    }
}

KeelStatus keel_pages_find_page(const KeelSettings *settings, const KeelPages *pages,
                                const char *package, const char *name, const char **page,
                                KeelError *error)
{
    KeelBlock *block = NULL;
    if (keel_settings_find(settings, package, name, &block, NULL) == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    KeelNearest nearest = {.wanted = name};
    *page = NULL;
    for (size_t i = 0; i < pages->count; i++) {
        const KeelPlacement *placement = &pages->items[i];
        if (keel_text_equal_ignoring_case(placement->page, name)) {
            *page = placement->page;
            break;
        }
        *page = placement->block == block ? placement->page : *page;
        keel_nearest_offer(&nearest, placement->page);
    }
    if (*page) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_NOT_FOUND, "there is no page or block of settings '%s'%s", name,
                     nearest.name ? keel_nearest_hint(&nearest)
                                  : keel_settings_suggest(settings, name, &nearest));
}
