/* The Mersenne Twister, seeded as Python seeds it, so that a seed means the same everywhere. */

static void hume_seed(hume_random *r, const uint32_t *key, size_t length)
{
    uint32_t *w = r->words;
    unsigned i = 1;
    while (length > 1 && !key[length - 1]) length--;
    w[0] = 19650218;
    for (unsigned k = 1; k < 624; k++) w[k] = 1812433253u * (w[k - 1] ^ w[k - 1] >> 30) + k;
    size_t keyed = length > 624 ? length : 624;
    for (size_t k = 0; k < keyed + 623; k++) {
        uint32_t last = w[i - 1] ^ w[i - 1] >> 30;
        w[i] = k < keyed ? (w[i] ^ last * 1664525u) + key[k % length] + (uint32_t)(k % length)
                         : (w[i] ^ last * 1566083941u) - i;
        if (++i == 624) {
            w[0] = w[623];
            i = 1;
        }
    }
    w[0] = 0x80000000u;
    r->next = 0;
}

/* `key` has the seed's limbs from key[1] on. Free variables get a sequence of their own. */
static void hume_seed_both(hume_random *choices, hume_random *bits, uint32_t *key, size_t limbs)
{
    key[0] = 0x66726565;
    if (choices) hume_seed(choices, key + 1, limbs);
    if (bits) hume_seed(bits, key, limbs + 1);
}

static uint32_t hume_twist(hume_random *r)
{
    unsigned i = r->next, after = r->next = i == 623 ? 0 : i + 1;
    uint32_t y = (r->words[i] & 0x80000000u) | (r->words[after] & 0x7fffffffu);
    y = r->words[i < 227 ? i + 397 : i - 227] ^ y >> 1 ^ (y & 1) * 0x9908b0dfu;
    r->words[i] = y;
    y ^= y >> 11;
    y ^= y << 7 & 0x9d2c5680u;
    y ^= y << 15 & 0xefc60000u;
    return y ^ y >> 18;
}

/* A number below 1, in units of 2 ** -53. */
static uint64_t hume_fraction(hume_random *r)
{
    uint64_t high = hume_twist(r) >> 5;
    return high << 26 | hume_twist(r) >> 6;
}

static unsigned hume_pick(hume_random *r, unsigned count)
{
    double scaled = (double)(int64_t)hume_fraction(r) * count;
    return (unsigned)(scaled / 9007199254740992.0);
}

static uint32_t hume_random_limb(hume_random *r)
{
    return (uint32_t)(hume_fraction(r) >> 21);
}

static int hume_choose(const hume_hooks *hooks, hume_random *r, int box, const int *rules,
                       unsigned count)
{
    if (count == 1) return rules[0];
    if (hooks->choose) return rules[hooks->choose(hooks->context, box, rules, count)];
    return rules[hume_pick(r, count)];
}

static void hume_wide_draw(const hume_hooks *hooks, hume_random *r, int variable, unsigned width,
                           uint32_t *limbs)
{
    for (unsigned i = 0; i < hume_limbs(width); i++)
        limbs[i] = hooks->draw ? hooks->draw(hooks->context, variable) : hume_random_limb(r);
    hume_trim(limbs, width);
}

static uint64_t hume_draw(const hume_hooks *hooks, hume_random *r, int variable, unsigned width)
{
    uint32_t limbs[2] = {0, 0};
    hume_wide_draw(hooks, r, variable, width, limbs);
    return (uint64_t)limbs[1] << 32 | limbs[0];
}
