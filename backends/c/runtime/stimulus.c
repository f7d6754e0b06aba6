/* Random values. compiler/_simulate/random_inputs.py draws the very same ones. */

/* As `Drawn` in compiler/_ir/stimulus.py, but `parent` is how many leaves back, or 0.
   `specials` has `count` words, each in limbs. */
typedef struct {
    size_t offset;
    unsigned width, limit, parent, tag, count;
    const uint32_t *specials;
} hume_leaf;

/* The leaves of one value, and a test of them, which takes what their offsets are into. */
typedef struct { const hume_leaf *leaves; size_t count; int (*accepts)(const void *); } hume_drawn;

enum { HUME_UNIFORM, HUME_SHORT, HUME_TINY, HUME_SPECIAL, HUME_MIXED, HUME_STYLES };

static inline uint64_t hume_splitmix(uint64_t *state)
{
    uint64_t word = *state += 0x9e3779b97f4a7c15u;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9u;
    word = (word ^ word >> 27) * 0x94d049bb133111ebu;
    return word ^ word >> 31;
}

static inline int hume_is_live(const hume_leaf *leaf, const char *base)
{
    for (; leaf->parent; leaf -= leaf->parent) {
        const hume_leaf *parent = leaf - leaf->parent;
        if (hume_load(base + parent->offset, parent->width) != leaf->tag) return 0;
    }
    return 1;
}

static inline void hume_draw_leaf(const hume_leaf *leaf, char *base, unsigned style,
                                  uint64_t *state)
{
    static const unsigned char mix[8] = {0, 0, 0, 0, 1, 2, 3, 3};
    unsigned width = leaf->width, limbs = hume_limbs(width), bits = 0;
    const uint32_t *special = NULL;
    char *at = base + leaf->offset;
    if (hume_is_live(leaf, base)) {
        uint64_t number = hume_splitmix(state), pick = number >> 32;
        if (style == HUME_MIXED) style = mix[number >> 29 & 7];
        if (leaf->limit || width <= 2) {
            hume_store(at, width, pick * (leaf->limit ? leaf->limit : 1u << width) >> 32);
            return;
        }
        if (style == HUME_SPECIAL) special = leaf->specials + (pick * leaf->count >> 32) * limbs;
        else if (style == HUME_SHORT) bits = 1 + (unsigned)(pick * width >> 32);
        else bits = style == HUME_TINY ? 3 : width;
    }
    for (unsigned i = 0; i < limbs; i += 2) {
        unsigned left = bits > 32 * i ? bits - 32 * i : 0;
        uint64_t word = left ? hume_splitmix(state) : 0;
        if (left < 64) word &= ((uint64_t)1 << left) - 1;
        if (special) word = special[i] | (i + 1 < limbs ? (uint64_t)special[i + 1] << 32 : 0);
        hume_store(at + 4 * i, width > 64 ? 32 : width, word);
        if (width > 64 && i + 1 < limbs) hume_store(at + 4 * i + 4, 32, word >> 32);
    }
}

/* One input's sequence. `seed` and `style` give its last value, if it `has_one`. */
typedef struct { uint64_t state, seed; unsigned style, has_one; } hume_sequence;

static void hume_draw_value(const hume_drawn *drawn, char *base, unsigned style, uint64_t seed)
{
    for (size_t i = 0; i < drawn->count; i++) hume_draw_leaf(drawn->leaves + i, base, style, &seed);
}

static int hume_draw_input(const hume_drawn *drawn, void *base, hume_sequence *sequence)
{
    for (unsigned i = 0; i < (sequence->has_one ? HUME_LATER_TRIES : HUME_FIRST_TRIES); i++) {
        unsigned style = i ? i % HUME_STYLES : HUME_MIXED;
        uint64_t seed = hume_splitmix(&sequence->state);
        hume_draw_value(drawn, base, style, seed);
        if (drawn->accepts && !drawn->accepts(base)) continue;
        sequence->seed = seed;
        sequence->style = style;
        return (int)(sequence->has_one = 1);
    }
    if (sequence->has_one) hume_draw_value(drawn, base, sequence->style, sequence->seed);
    return (int)sequence->has_one;
}
