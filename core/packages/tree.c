#include "core/packages/tree.h"

#include "core/base/map.h"
#include "core/packages/files.h"
#include "core/packages/path.h"

#include <string.h>

enum { LINKS_IN_A_PATH = 40 }; // as on Linux

typedef struct Node {
    struct Node *parent;
    struct Node *first_child;
    struct Node *next_sibling;
    KeelPathInfo info;
    size_t number;
    char *target;     // of a link
    const char *name; // within `path`
    char path[];      // from the root on
} Node;

struct KeelTree {
    KeelMemory *memory;
    KeelTreeReader reader;
    KeelMap nodes; // by path
    Node *root;
    size_t folder_count;
};

static const KeelPathInfo FOLDER = {.kind = KEEL_PATH_FOLDER};

static Node *add_node(KeelTree *tree, Node *parent, const char *path, size_t size,
                      KeelPathInfo info)
{
    Node *node = keel_allocate(tree->memory, sizeof *node + size + 1);
    if (!node) {
        return NULL;
    }
    memcpy(node->path, path, size);
    if (!keel_map_put(tree->memory, &tree->nodes, node->path, size, node)) {
        keel_free(node);
        return NULL;
    }
    node->info = info;
    if (parent) {
        node->name = strrchr(node->path, '/') + 1;
        node->parent = parent;
        node->next_sibling = parent->first_child;
        parent->first_child = node;
        tree->folder_count += info.kind == KEEL_PATH_FOLDER;
    }
    return node;
}

KeelTree *keel_tree_new(KeelMemory *memory, const char *root, KeelTreeReader reader)
{
    KeelTree *tree = keel_allocate(memory, sizeof *tree);
    if (!tree) {
        return NULL;
    }
    tree->memory = memory;
    tree->reader = reader;
    tree->root = add_node(tree, NULL, root, strlen(root), FOLDER);
    if (!tree->root) {
        keel_tree_free(tree);
        return NULL;
    }
    return tree;
}

void keel_tree_free(KeelTree *tree)
{
    if (!tree) {
        return;
    }
    size_t cursor = 0;
    for (Node *node = NULL; (node = keel_map_next(&tree->nodes, &cursor));) {
        keel_free(node->target);
    }
    keel_map_free_with_values(&tree->nodes);
    keel_free(tree);
}

// Moves `*node` to its child at the first `size` bytes of the path. Only a folder may exist
// already.
static KeelStatus enter(KeelTree *tree, Node **node, const char *path, size_t size,
                        KeelPathInfo info, KeelError *error)
{
    Node *child = keel_map_get(&tree->nodes, path, size);
    if (child && (child->info.kind != KEEL_PATH_FOLDER || info.kind != KEEL_PATH_FOLDER)) {
        return keel_fail(error, KEEL_REFUSED, "%s is there twice; keep one of the two",
                         child->path);
    }
    if (!child) {
        child = add_node(tree, *node, path, size, info);
    }
    if (!child) {
        return keel_fail_memory(error);
    }
    if (tree->folder_count > KEEL_ENTRY_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s has more than %d folders", tree->root->path,
                         KEEL_ENTRY_LIMIT);
    }
    *node = child;
    return KEEL_OK;
}

static KeelStatus read_target(KeelTree *tree, Node *link, KeelError *error)
{
    KeelBuffer target = {.memory = tree->memory};
    KeelStatus status =
        tree->reader.read(tree->reader.context, link->number, KEEL_PATH_LIMIT, &target, error);
    link->target = target.bytes;
    return status;
}

static KeelStatus add_clean(KeelTree *tree, const char *path, KeelPathInfo info, size_t number,
                            KeelError *error)
{
    Node *node = tree->root;
    const char *slash = path + strlen(tree->root->path);
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && *slash != '\0') {
        slash += 1 + strcspn(slash + 1, "/");
        status = enter(tree, &node, path, (size_t)(slash - path), *slash ? FOLDER : info, error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    node->number = number;
    return node->info.kind == KEEL_PATH_LINK ? read_target(tree, node, error) : KEEL_OK;
}

KeelStatus keel_tree_add(KeelTree *tree, const char *path, KeelPathInfo info, size_t number,
                         KeelError *error)
{
    KeelBuffer whole = {.memory = tree->memory};
    keel_buffer_append_text(&whole, tree->root->path);
    KeelStatus status = keel_path_clean(path, &whole, error);
    if (status == KEEL_OK) {
        status = add_clean(tree, whole.bytes, info, number, error);
    } else if (error) {
        keel_error_set(error, "%s: %s", tree->root->path, error->message);
    }
    keel_buffer_free(&whole);
    return status;
}

typedef struct Walk {
    const KeelTree *tree;
    const Node *node; // NULL once the walk has left the tree
    KeelBuffer scratch;
    size_t link_count;
} Walk;

static KeelStatus walk_path(Walk *walk, const char *path);

static KeelStatus walk_name(Walk *walk, const char *name, size_t size)
{
    if (size <= 2 && strncmp(name, "..", size) == 0) {
        walk->node = size == 2 ? walk->node->parent : walk->node;
        return KEEL_OK;
    }
    keel_buffer_truncate(&walk->scratch, 0);
    keel_buffer_append_text(&walk->scratch, walk->node->path);
    keel_path_append(&walk->scratch, name, size);
    if (walk->scratch.failed) {
        return KEEL_NO_MEMORY;
    }
    const Node *child = keel_map_get(&walk->tree->nodes, walk->scratch.bytes, walk->scratch.size);
    if (!child) {
        return KEEL_NOT_FOUND;
    }
    if (child->info.kind != KEEL_PATH_LINK) {
        walk->node = child;
        return KEEL_OK;
    }
    if (!child->target) {
        return KEEL_NOT_FOUND;
    }
    if (child->target[0] == '/') {
        walk->node = NULL;
        return KEEL_OK;
    }
    return ++walk->link_count > LINKS_IN_A_PATH ? KEEL_REFUSED : walk_path(walk, child->target);
}

static KeelStatus walk_path(Walk *walk, const char *path)
{
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && walk->node && *path != '\0') {
        size_t size = strcspn(path, "/");
        status = walk_name(walk, path, size);
        path += size + (path[size] == '/');
    }
    return status;
}

// Follows every link. The node is NULL if they lead out of the tree.
static KeelStatus find_node(const KeelTree *tree, const char *path, const Node **node,
                            KeelError *error)
{
    *node = keel_map_get(&tree->nodes, path, strlen(path));
    if (*node && (*node)->info.kind != KEEL_PATH_LINK) {
        return KEEL_OK;
    }
    Walk walk = {.tree = tree, .node = tree->root, .scratch = {.memory = tree->memory}};
    KeelStatus status = walk_path(&walk, path + strlen(tree->root->path));
    keel_buffer_free(&walk.scratch);
    *node = walk.node;
    if (status == KEEL_REFUSED) {
        return keel_fail(error, status, "%s leads round in a circle of links", path);
    }
    return status == KEEL_OK ? status
                             : keel_fail(error, status, "%s: %s", path, keel_status_text(status));
}

static KeelStatus fail_absent(const char *path, KeelError *error)
{
    return keel_fail(error, KEEL_NOT_FOUND, "%s does not exist", path);
}

static KeelStatus read_file(void *context, const char *path, size_t limit, KeelBuffer *out,
                            KeelError *error)
{
    const KeelTree *tree = context;
    const Node *node = NULL;
    KeelStatus status = find_node(tree, path, &node, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!node || node->info.kind != KEEL_PATH_FILE) {
        return fail_absent(path, error);
    }
    if (node->info.size > limit) {
        return keel_fail_size(error, path, limit);
    }
    return tree->reader.read(tree->reader.context, node->number, limit, out, error);
}

static KeelStatus inspect(void *context, const char *path, KeelPathInfo *info, KeelError *error)
{
    const KeelTree *tree = context;
    const Node *node = keel_map_get(&tree->nodes, path, strlen(path));
    if (!node) {
        return fail_absent(path, error);
    }
    *info = node->info;
    return KEEL_OK;
}

static KeelStatus list(void *context, const char *path, KeelFolderVisitor visitor, KeelError *error)
{
    const KeelTree *tree = context;
    const Node *folder = keel_map_get(&tree->nodes, path, strlen(path));
    if (!folder) {
        return fail_absent(path, error);
    }
    KeelStatus status = KEEL_OK;
    for (const Node *node = folder->first_child; node && status == KEEL_OK;
         node = node->next_sibling) {
        status = visitor.visit(visitor.context, node->name, node->info, error);
    }
    return status;
}

static KeelStatus resolve(void *context, const char *path, KeelBuffer *out, KeelError *error)
{
    const Node *node = NULL;
    KeelStatus status = find_node(context, path, &node, error);
    if (status != KEEL_OK) {
        return status;
    }
    keel_buffer_append_text(out, node ? node->path : "/");
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

KeelFileSystem keel_tree_file_system(KeelTree *tree)
{
    return (KeelFileSystem){
        .context = tree,
        .read = read_file,
        .inspect = inspect,
        .list = list,
        .resolve = resolve,
    };
}
