#include "core/packages/load_order.h"

#include "core/base/heap.h"
#include "core/base/list.h"

#include <stdlib.h>

// `from` waits for `to`.
typedef struct Edge {
    struct Node *from;
    struct Node *to;
    struct Edge *next_out;
    struct Edge *next_in;
    bool is_required;
} Edge;

typedef struct Node {
    KeelHeapNode place;
    KeelOrderItem item;
    Edge *out;
    Edge *in;
    size_t waits;      // for nodes not yet placed
    size_t firm_waits; // those of them that may not be given up
    bool is_placed;

    bool is_visited;
    Edge *unvisited;    // the rest of `out`, during the walk
    struct Node *below; // on the stack of a walk
    struct Node *finished_before;
    struct Node *group; // the same for nodes that are in a cycle together
} Node;

typedef struct Graph {
    Node *nodes; // by name
    size_t count;
    Edge *edges;
    KeelHeap ready;
} Graph;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Node *)a)->item.name, ((const Node *)b)->item.name);
}

static void add_edges(Graph *graph)
{
    Edge *edge = graph->edges;
    for (Node *from = graph->nodes; from < graph->nodes + graph->count; from++) {
        for (size_t i = 0; i < from->item.dependencies->count; i++) {
            const KeelDependency *dependency = &from->item.dependencies->items[i];
            bool is_required = dependency->kind == KEEL_DEPENDENCY_REQUIRED;
            Node key = {.item.name = dependency->name};
            Node *to = bsearch(&key, graph->nodes, graph->count, sizeof key, compare_names);
            if (to && (is_required || to != from)) {
                *edge = (Edge){from, to, from->out, to->in, is_required};
                from->out = edge;
                to->in = edge++;
            }
        }
    }
}

static void push(Node **stack, Node *node)
{
    node->below = *stack;
    *stack = node;
}

static Node *pop(Node **stack)
{
    Node *node = *stack;
    *stack = node->below;
    return node;
}

// Peels off every node whose required ones are peeled off. Those that stay are circular.
static void find_circular(Graph *graph)
{
    Node *stack = NULL;
    for (Node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        node->item.is_circular = true;
        for (const Edge *edge = node->out; edge; edge = edge->next_out) {
            node->firm_waits += edge->is_required;
        }
        if (node->firm_waits == 0) {
            push(&stack, node);
        }
    }
    while (stack) {
        Node *node = pop(&stack);
        node->item.is_circular = false;
        for (const Edge *edge = node->in; edge; edge = edge->next_in) {
            if (edge->is_required && --edge->from->firm_waits == 0) {
                push(&stack, edge->from);
            }
        }
    }
}

static void visit(Node **stack, Node *node)
{
    if (!node->is_visited && !node->item.is_circular) {
        node->is_visited = true;
        node->unvisited = node->out;
        push(stack, node);
    }
}

// Walks depth first, and gives the node that was finished last.
static Node *walk(Graph *graph)
{
    Node *last = NULL;
    Node *stack = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        visit(&stack, &graph->nodes[i]);
        while (stack) {
            const Edge *edge = stack->unvisited;
            if (edge) {
                stack->unvisited = edge->next_out;
                visit(&stack, edge->to);
            } else {
                stack->finished_before = last;
                last = pop(&stack);
            }
        }
    }
    return last;
}

static void join(Node **stack, Node *node, Node *group)
{
    if (!node->group && !node->item.is_circular) {
        node->group = group;
        push(stack, node);
    }
}

// Kosaraju's algorithm, without recursion, since a chain may be of any length.
static void find_groups(Graph *graph)
{
    Node *stack = NULL;
    for (Node *group = walk(graph); group; group = group->finished_before) {
        join(&stack, group, group);
        while (stack) {
            for (const Edge *edge = pop(&stack)->in; edge; edge = edge->next_in) {
                join(&stack, edge->from, group);
            }
        }
    }
}

static bool is_firm(const Edge *edge)
{
    return edge->is_required || edge->from->group != edge->to->group;
}

// A node that would give up a wait comes after all that need not.
static void offer(Graph *graph, Node *node)
{
    if (node->firm_waits == 0) {
        keel_heap_remove(&graph->ready, &node->place);
        node->place.priority = node->waits == 0;
        node->place.order = (uint64_t)(node - graph->nodes);
        keel_heap_add(&graph->ready, &node->place);
    }
}

static void count_waits(Graph *graph, Node *node)
{
    for (const Edge *edge = node->out; edge; edge = edge->next_out) {
        if (!edge->to->item.is_circular) {
            node->waits++;
            node->firm_waits += is_firm(edge);
        }
    }
    offer(graph, node);
}

static void place(Graph *graph, Node *node)
{
    keel_heap_remove(&graph->ready, &node->place);
    node->is_placed = true;
    for (const Edge *edge = node->in; edge; edge = edge->next_in) {
        if (!edge->from->is_placed && !edge->from->item.is_circular) {
            edge->from->waits--;
            edge->from->firm_waits -= is_firm(edge);
            offer(graph, edge->from);
        }
    }
}

static void write_order(Graph *graph, KeelOrderItem *items)
{
    for (size_t i = 0; i < graph->count; i++) {
        if (!graph->nodes[i].item.is_circular) {
            count_waits(graph, &graph->nodes[i]);
        }
    }
    while (graph->ready.first) {
        Node *node = KEEL_CONTAINER(graph->ready.first, Node, place);
        place(graph, node);
        *items++ = node->item;
    }
    for (size_t i = 0; i < graph->count; i++) {
        if (graph->nodes[i].item.is_circular) {
            *items++ = graph->nodes[i].item;
        }
    }
}

KeelStatus keel_load_order_sort(KeelMemory *memory, KeelOrderItem *items, size_t count)
{
    size_t edge_count = 0;
    for (size_t i = 0; i < count; i++) {
        edge_count += items[i].dependencies->count;
    }
    Graph graph = {
        .nodes = keel_allocate(memory, (count + 1) * sizeof(Node)),
        .count = count,
        .edges = keel_allocate(memory, (edge_count + 1) * sizeof(Edge)),
    };
    bool has_room = graph.nodes && graph.edges;
    if (has_room) {
        for (size_t i = 0; i < count; i++) {
            graph.nodes[i].item = items[i];
        }
        qsort(graph.nodes, count, sizeof(Node), compare_names);
        add_edges(&graph);
        find_circular(&graph);
        find_groups(&graph);
        write_order(&graph, items);
    }
    keel_free(graph.nodes);
    keel_free(graph.edges);
    return has_room ? KEEL_OK : KEEL_NO_MEMORY;
}
