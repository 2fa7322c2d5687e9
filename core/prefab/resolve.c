// From definitions and patches to templates. Each recipe is laid over what is there so far.
#include "core/base/buffer.h"
#include "core/prefab/resolver.h"
#include "core/prefab/tables.h"
#include "core/world/hierarchy.h"

static KeelStatus resolve(KeelResolver resolver, KeelTemplate **template);

static void append_chain(KeelBuffer *out, const KeelResolver *resolver)
{
    if (resolver->outer) {
        append_chain(out, resolver->outer);
        keel_buffer_append_text(out, " > ");
    }
    keel_buffer_append_text(out, keel_text_of(resolver->prefab->name));
}

// Goes on from the chain of those that need it, down the heaviest children of `template`.
static KeelStatus refuse(const KeelResolver *resolver, KeelStatus status, const char *what,
                         const KeelTemplate *template)
{
    KeelBuffer chain = {.memory = resolver->memory};
    append_chain(&chain, resolver);
    while (template && template->children.count > 0) {
        const KeelTemplateChild *children = template->children.items;
        const KeelTemplate *heaviest = children[0].template;
        for (size_t i = 1; i < template->children.count; i++) {
            if (children[i].template->actor_count > heaviest->actor_count) {
                heaviest = children[i].template;
            }
        }
        template = heaviest;
        if (template->prefab.type != KEEL_NIL) {
            keel_buffer_format(&chain, " > %s", keel_text_of(template->prefab));
        }
    }
    keel_error_set(resolver->error, "the prefab %s %s: %s", keel_text_of(resolver->prefab->name),
                   what, keel_buffer_text(&chain));
    keel_buffer_free(&chain);
    *resolver->is_explained = true;
    return status;
}

static KeelStatus note_use(const KeelResolver *user, KeelPrefab *used)
{
    uint64_t id = (uintptr_t)user->prefab;
    return keel_map_put_id(user->memory, &used->users, id, user->prefab) ? KEEL_OK : KEEL_NO_MEMORY;
}

KeelStatus keel_resolver_start(const KeelResolver *outer, KeelValue name, KeelTemplate **template)
{
    if (name.type == KEEL_NIL) {
        *template = keel_template_new(outer->memory);
        return *template ? KEEL_OK : KEEL_NO_MEMORY;
    }
    KeelResolver inner = *outer;
    inner.outer = outer;
    inner.depth++;
    KeelStatus status = keel_prefabs_find(outer->prefabs, outer->source->package,
                                          keel_text_of(name), &inner.prefab, outer->error);
    if (status == KEEL_OK) {
        status = note_use(outer, inner.prefab);
    }
    if (status == KEEL_OK) {
        status = resolve(inner, template);
    }
    if (status == KEEL_OK) {
        keel_template_retain(*template);
    }
    return status;
}

static KeelStatus refuse_depth(const KeelResolver *resolver, const KeelTemplate *template)
{
    _Static_assert(KEEL_HIERARCHY_DEPTH_LIMIT == 256, "the message states the limit");
    return refuse(resolver, KEEL_TOO_LARGE, "is nested more than 256 levels deep", template);
}

static KeelStatus lay_source(KeelResolver *resolver, KeelTemplate **template)
{
    KeelStatus status = keel_resolver_lay(resolver, template, resolver->source->recipe);
    if (status == KEEL_OK && (*template)->actor_count > KEEL_PREFAB_ACTOR_LIMIT) {
        return refuse(resolver, KEEL_TOO_LARGE, "expands to more than a million actors", *template);
    }
    if (status == KEEL_OK && (*template)->height > KEEL_HIERARCHY_DEPTH_LIMIT) {
        return refuse_depth(resolver, *template);
    }
    return status;
}

static KeelStatus lay_definition(KeelResolver *resolver, KeelTemplate **template)
{
    resolver->source = resolver->prefab->definition;
    KeelValue base = keel_named(resolver->source->recipe, "extends");
    KeelStatus status = keel_resolver_start(resolver, base, template);
    if (status == KEEL_OK) {
        status = lay_source(resolver, template);
    }
    if (status == KEEL_OK) {
        keel_value_assign(&(*template)->prefab, resolver->prefab->name);
    } else if (status != KEEL_NO_MEMORY && !*resolver->is_explained) {
        keel_error_set(resolver->error, "in the prefab %s: %s",
                       keel_text_of(resolver->prefab->name), resolver->error->message);
        *resolver->is_explained = true;
    }
    return status;
}

static KeelStatus lay_patch(KeelResolver *resolver, KeelTemplate **template, size_t index)
{
    resolver->source = resolver->prefab->patches.items[index];
    KeelValue flaw = keel_value_retain((*template)->flaw);
    KeelStatus status = lay_source(resolver, template);
    if (status == KEEL_OK && !keel_value_equal((*template)->flaw, flaw)) {
        status = keel_fail(resolver->error, KEEL_INVALID, "%s", keel_text_of((*template)->flaw));
    }
    keel_value_release(flaw);
    return status;
}

// Lays the patches from `first` to before `end`, all or none. `refused` tells which one failed.
static KeelStatus lay_run(KeelResolver *resolver, KeelTemplate **template, size_t first, size_t end,
                          size_t *refused)
{
    KeelTemplate *patched = keel_template_retain(*template);
    for (size_t i = first; i < end; i++) {
        KeelStatus status = lay_patch(resolver, &patched, i);
        if (status != KEEL_OK) {
            keel_template_release(patched);
            *refused = i;
            return status;
        }
        patched->is_patched = true;
    }
    keel_template_release(*template);
    *template = patched;
    return KEEL_OK;
}

// One that is refused is left out as a whole. A copy of the template before each would cost more
// than the patches do, so after a refusal those before it are laid again.
static KeelStatus lay_patches(KeelResolver *resolver, KeelTemplate **template)
{
    size_t count = resolver->prefab->patches.count;
    for (size_t first = 0; first < count;) {
        size_t refused = count;
        KeelStatus status = lay_run(resolver, template, first, count, &refused);
        if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
            return status;
        }
        keel_prefabs_report(resolver->prefabs, resolver->prefab->patches.items[refused], true,
                            "a patch of %s is left out: %s", keel_text_of(resolver->prefab->name),
                            resolver->error->message);
        *resolver->is_explained = false;
        size_t unused = 0;
        status = lay_run(resolver, template, first, refused, &unused);
        if (status != KEEL_OK) {
            return status;
        }
        first = refused + 1;
    }
    return KEEL_OK;
}

static KeelStatus check_nesting(const KeelResolver *resolver)
{
    for (const KeelResolver *outer = resolver->outer; outer; outer = outer->outer) {
        if (outer->prefab == resolver->prefab) {
            return refuse(resolver, KEEL_REFUSED, "contains itself", NULL);
        }
    }
    bool is_too_deep = resolver->depth > KEEL_HIERARCHY_DEPTH_LIMIT;
    return is_too_deep ? refuse_depth(resolver, NULL) : KEEL_OK;
}

static KeelStatus resolve(KeelResolver resolver, KeelTemplate **template)
{
    KeelPrefab *prefab = resolver.prefab;
    if (prefab->resolved_in == resolver.prefabs->generation) {
        *template = prefab->template;
        return KEEL_OK;
    }
    KeelTemplate *made = NULL;
    KeelStatus status = check_nesting(&resolver);
    if (status == KEEL_OK) {
        status = lay_definition(&resolver, &made);
    }
    if (status == KEEL_OK) {
        status = lay_patches(&resolver, &made);
    }
    if (status != KEEL_OK) {
        keel_template_release(made);
        return status;
    }
    // An unchanged prefab keeps its template, by which its instances know that they are current.
    bool is_unchanged = prefab->template && keel_template_equal(prefab->template, made);
    keel_template_release(is_unchanged ? made : prefab->template);
    prefab->template = is_unchanged ? prefab->template : made;
    prefab->resolved_in = resolver.prefabs->generation;
    *template = prefab->template;
    return KEEL_OK;
}

KeelStatus keel_prefab_resolve(KeelPrefabs *prefabs, KeelPrefab *prefab, KeelTemplate **template,
                               KeelError *error)
{
    KeelError unwanted;
    bool is_explained = false;
    KeelResolver resolver = {prefabs, prefabs->world->memory, prefab, .is_explained = &is_explained,
                             .error = error ? error : &unwanted};
    uint64_t generation = prefabs->generation;
    KeelStatus status = resolve(resolver, template);
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    if (status != KEEL_OK) {
        prefab->failed_in = generation;
    }
    return status;
}
