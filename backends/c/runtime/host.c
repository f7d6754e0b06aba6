/* A run: the cycles, with their input and output. */

typedef struct {
    hume_design design;
    hume_random choices, bits;
    hume_idleness idle;
    uint64_t until, moved;
    int is_endless, awaited;
    unsigned char has_ended[HUME_INPUTS + 1];
} hume_host;

enum { HUME_GIVEN, HUME_ENDED, HUME_AWAITED };

static int hume_fetch(hume_host *host, int input, char *value);

static void hume_deliver(hume_host *host, int output, char *value);

static void hume_log(hume_host *host, uint64_t cycle, const hume_link *link, const void *value);

static unsigned hume_on_choice(void *context, int box, const int *rules, unsigned count)
{
    hume_host *host = context;
    unsigned position = hume_pick(&host->choices, count);
    (void)box;
    hume_note_choice(&host->idle, rules[position], count);
    return position;
}

static uint32_t hume_on_draw(void *context, int variable)
{
    (void)variable;
    return hume_random_limb(&((hume_host *)context)->bits);
}

static void hume_on_trace(void *context, int link, const void *value)
{
    hume_host *host = context;
    hume_log(host, host->design.cycle, hume_links + link, value);
}

/* `host` is all zeros. `key` is as for hume_seed_both. An endless run has no limit of cycles. */
static void hume_begin(hume_host *host, uint32_t *key, size_t limbs, int is_endless)
{
    hume_hooks *hooks = &host->design.hooks;
    HUME_RESET(&host->design, 0);
    if (HUME_CHOOSES || HUME_DRAWS) hume_seed_both(&host->choices, &host->bits, key, limbs);
    hooks->choose = HUME_CHOOSES ? hume_on_choice : NULL;
    hooks->draw = HUME_DRAWS ? hume_on_draw : NULL;
    hooks->trace = HUME_LINKS ? hume_on_trace : NULL;
    hooks->context = host;
    host->is_endless = is_endless;
}

static void hume_end(hume_host *host)
{
    HUME_RELEASE(&host->design);
    free(host->idle.nodes);
}

static int hume_is_full(const hume_host *host, const hume_slot *slot)
{
    return !slot->full || ((const char *)&host->design)[slot->full];
}

static hume_digest *hume_memory(hume_host *host, const hume_piece *piece)
{
    char *state = (char *)&host->design;
    unsigned number = *(unsigned *)(void *)(state + piece->offset);
    return (void *)(state + piece->pool + number * piece->buffer_size);
}

static size_t hume_leaf_size(unsigned width)
{
    if (width > 32) return 4 * hume_limbs(width);
    return width > 16 ? 4 : width ? (width + 7) / 8 : sizeof(hume_text);
}

static char *hume_piece_leaf(hume_host *host, const hume_piece *piece, size_t i)
{
    if (!piece->pool) return (char *)&host->design + piece->offset;
    return (char *)(hume_memory(host, piece) + 1) + i * hume_leaf_size(piece->width);
}

typedef struct { hume_host *host; const hume_slot *slot; size_t leaf; } hume_gathering;

static void hume_gather_leaf(void *context, char *leaf, unsigned width)
{
    hume_gathering *gathering = context;
    for (size_t i = 0; i < gathering->slot->piece_count; i++) {
        const hume_piece *piece = gathering->slot->pieces + i;
        size_t distance = gathering->leaf - piece->first, item = distance / piece->step;
        if (gathering->leaf >= piece->first && item < piece->count && !(distance % piece->step))
            memcpy(leaf, hume_piece_leaf(gathering->host, piece, item), hume_leaf_size(width));
    }
    gathering->leaf++;
}

/* A copy of a slot's value, for the caller to free. Null if there is no memory for it. */
static char *hume_gather(hume_host *host, const hume_slot *slot)
{
    hume_gathering gathering = {host, slot, 0};
    char *value = malloc(slot->type->size);
    if (value && HUME_MEMORIES && slot->pieces)
        hume_walk(slot->type, value, hume_gather_leaf, &gathering);
    else if (value)
        memcpy(value, (char *)&host->design + slot->value, slot->type->size);
    return value;
}

static void hume_hash_piece(hume_host *host, const hume_piece *piece, uint64_t *hash)
{
    if (!piece->pool) {
        hume_hash_leaf(hash, hume_piece_leaf(host, piece, 0), piece->width);
        return;
    }
    hume_digest *digest = hume_memory(host, piece);
    if (!digest->is_known) {
        *digest = (hume_digest){0, 1};
        for (size_t i = 0; i < piece->count; i++)
            hume_toggle(digest, i, hume_piece_leaf(host, piece, i), piece->width);
    }
    *hash = hume_mix(*hash, digest->sum);
}

static uint64_t hume_fingerprint(hume_host *host)
{
    uint64_t hash = 0;
    for (int i = 0; i < HUME_SLOTS; i++) {
        const hume_slot *slot = hume_slots + i;
        int is_full = hume_is_full(host, slot);
        hash = hume_mix(hash, (uint64_t)is_full);
        for (size_t j = 0; HUME_MEMORIES && is_full && j < slot->piece_count; j++)
            hume_hash_piece(host, slot->pieces + j, &hash);
        if (is_full && slot->type && !slot->pieces)
            hume_walk(slot->type, (char *)&host->design + slot->value, hume_hash_leaf, &hash);
    }
    return hash;
}

static int hume_note_end(hume_host *host, int input)
{
    hume_idleness *idle = &host->idle;
    host->has_ended[input] = 1;
    if (!host->is_endless || idle->nodes) return 1;
    /* At most half full: a cycle adds a node, and one for each box that chooses. */
    for (idle->capacity = 1; idle->capacity < 2 * (65536 + 4 * (HUME_CHOOSES + 1));)
        idle->capacity *= 2;
    return (idle->nodes = calloc(idle->capacity, sizeof *idle->nodes)) != NULL;
}

/* Runs to the end, to cycle `until`, or until the input `awaited` has nothing at hand. */
static hume_status hume_run(hume_host *host)
{
    hume_design *design = &host->design;
    char *state = (char *)design;
    host->awaited = -1;
    while (design->cycle < host->until) {
        for (int i = 0; i < HUME_INPUTS; i++) {
            const hume_port *port = hume_inputs + i;
            if (!state[port->ready] || state[port->valid] || host->has_ended[i]) continue;
            int outcome = hume_fetch(host, i, state + port->value);
            if (outcome == HUME_AWAITED) {
                host->awaited = i;
                return HUME_RUNNING;
            } else if (outcome == HUME_GIVEN) {
                state[port->valid] = 1;
                host->moved = design->cycle + 1;
                if (HUME_LINKS && port->link >= 0)
                    hume_log(host, host->moved, hume_links + port->link, state + port->value);
            } else if (!hume_note_end(host, i)) {
                return HUME_NO_MEMORY;
            }
        }
        hume_status status = HUME_STEP(design);
        if (status == HUME_NO_MEMORY) return status;
        for (int i = 0; i < HUME_OUTPUTS; i++) {
            if (!state[hume_outputs[i].valid]) continue;
            hume_deliver(host, i, state + hume_outputs[i].value);
            host->moved = design->cycle;
        }
        if (status != HUME_RUNNING) return status;
        if (HUME_INPUTS && host->idle.nodes
            && hume_is_final(&host->idle, host->moved, hume_fingerprint(host), HUME_STATE_COST))
            return HUME_FINISHED;
    }
    return HUME_RUNNING;
}
