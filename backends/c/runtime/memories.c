/* Memories, and the hashes by which states are compared. */

static inline void hume_swap(unsigned *a, unsigned *b)
{
    unsigned held = *a;
    *a = *b;
    *b = held;
}

static inline uint64_t hume_load(const char *value, unsigned width)
{
    const void *at = value;
    return width <= 8    ? *(const uint8_t *)at
           : width <= 16 ? *(const uint16_t *)at
           : width <= 32 ? *(const uint32_t *)at
                         : *(const uint64_t *)at;
}

static inline uint64_t hume_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15u + word + 1;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9u;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111ebu;
    return hash ^ hash >> 31;
}

static void hume_hash_leaf(void *context, char *leaf, unsigned width)
{
    uint64_t *hash = context;
    if (width > 64) {
        const uint32_t *limbs = (const void *)leaf;
        for (unsigned i = 0; i < hume_limbs(width); i++) *hash = hume_mix(*hash, limbs[i]);
    } else if (width) {
        *hash = hume_mix(*hash, hume_load(leaf, width));
    } else {
        const hume_text *text = (const void *)leaf;
        for (size_t i = 0; i < text->length; i++)
            *hash = hume_mix(*hash, (unsigned char)text->bytes[i]);
        *hash = hume_mix(*hash, 256);
    }
}

/* Adds an item to a memory's digest, or takes it out again. */
static void hume_toggle(hume_digest *digest, size_t index, void *item, unsigned width)
{
    uint64_t hash = hume_mix(0, index);
    hume_hash_leaf(&hash, item, width);
    digest->sum ^= hash;
}
