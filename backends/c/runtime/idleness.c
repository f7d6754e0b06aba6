/* Noticing that a program whose input has ended will never read or print again. It remembers the
   states since a stream last moved, and the `fair` choices made in each, by 64-bit fingerprints.
   If a state comes again, and no choice is left untried, then these states are all that remain. */

typedef struct { uint64_t key, era; int has_branches; } hume_node;

typedef struct {
    hume_node *nodes, *current; /* A hash table, in which only the nodes of this `era` count. */
    size_t capacity;
    uint64_t era, moved, window, age, size, untried;
} hume_idleness;

/* Makes the node for `key` the current one, and says whether it is new. */
static int hume_enter(hume_idleness *idle, uint64_t key)
{
    size_t i = (size_t)key & (idle->capacity - 1);
    while (idle->nodes[i].era == idle->era && idle->nodes[i].key != key)
        i = (i + 1) & (idle->capacity - 1);
    idle->current = idle->nodes + i;
    if (idle->current->era == idle->era) return 0;
    *idle->current = (hume_node){key, idle->era, 0};
    return 1;
}

static void hume_note_choice(hume_idleness *idle, int rule, unsigned count)
{
    if (!idle->current) return;
    if (!idle->current->has_branches) idle->untried += count;
    idle->current->has_branches = 1;
    if (hume_enter(idle, hume_mix(idle->current->key, (uint64_t)rule))) {
        idle->untried--;
        idle->size++;
    }
}

/* As each cycle ends. `moved` is the last cycle in which a stream moved a value, and `cost` what
   a state counts for, of the 65,536 values that are remembered. */
static int hume_is_final(hume_idleness *idle, uint64_t moved, uint64_t state, size_t cost)
{
    int has_moved = !idle->era || moved != idle->moved;
    if (has_moved || idle->age > idle->window || (idle->size > 65536 && idle->age > 2)) {
        /* The earlier states may never come again, and their choices would stay untried. */
        idle->window = has_moved ? 64 : idle->window >> 62 ? idle->window : 2 * idle->window;
        idle->moved = moved;
        idle->era++;
        idle->untried = idle->age = idle->size = 0;
    }
    idle->age++;
    if (!hume_enter(idle, state)) return !idle->untried;
    idle->size += cost;
    return 0;
}
