/* Words. Each is unsigned, and its bits above `width` are zero. */

static void hume_clear(void *place, size_t size)
{
    unsigned char *bytes = place;
    for (size_t i = 0; i < size; i++) bytes[i] = 0;
}

static inline uint64_t hume_mask(unsigned width)
{
    return UINT64_MAX >> (64 - width);
}

static inline uint64_t hume_extend(uint64_t a, unsigned width)
{
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (a ^ sign) - sign;
}

static inline int hume_less_signed(uint64_t a, uint64_t b, unsigned width)
{
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (a ^ sign) < (b ^ sign);
}

static inline uint64_t hume_div(uint64_t a, uint64_t b, unsigned width)
{
    return b ? a / b : hume_mask(width);
}

static inline uint64_t hume_rem(uint64_t a, uint64_t b)
{
    return b ? a % b : a;
}

static inline uint64_t hume_shl(uint64_t a, uint64_t amount, unsigned width)
{
    return amount < width ? (a << amount) & hume_mask(width) : 0;
}

static inline uint64_t hume_lshr(uint64_t a, uint64_t amount)
{
    return amount < 64 ? a >> amount : 0;
}

static inline uint64_t hume_ashr(uint64_t a, uint64_t amount, unsigned width)
{
    uint64_t fill = a >> (width - 1) ? hume_mask(width) : 0;
    return hume_lshr(a ^ fill, amount) ^ fill;
}

/* A word of more than 64 bits is an array of 32-bit limbs, lowest first. */
static inline unsigned hume_limbs(unsigned width)
{
    return (width + 31) / 32;
}

static void hume_trim(uint32_t *r, unsigned width)
{
    if (width % 32) r[width / 32] &= (uint32_t)hume_mask(width % 32);
}

static inline uint32_t hume_sign(const uint32_t *a, unsigned width)
{
    return (a[(width - 1) / 32] >> (width - 1) % 32) & 1;
}

/* Any limb of `a`, as if it had zeros below and `fill` above. */
static uint32_t hume_limb(const uint32_t *a, unsigned width, long index, uint32_t fill)
{
    if (index < 0) return 0;
    if (index >= (long)hume_limbs(width)) return fill;
    return index == (long)(width / 32) ? a[index] | fill << width % 32 : a[index];
}

/* The 64 bits of `a` from bit `low` up. */
static uint64_t hume_bits(const uint32_t *a, unsigned width, long low, uint32_t fill)
{
    long index = (low >= 0 ? low : low - 31) / 32;
    unsigned shift = (unsigned)(low - index * 32);
    uint64_t high = hume_limb(a, width, index + 2, fill);
    uint64_t bits = hume_limb(a, width, index + 1, fill);
    bits = bits << 32 | hume_limb(a, width, index, fill);
    return shift ? bits >> shift | high << (64 - shift) : bits;
}

/* Slices, shifts and extends: `r` gets the bits of `a` from `low` up, which may be negative. */
static void hume_wide_slice(uint32_t *r, unsigned width, const uint32_t *a, unsigned a_width,
                            long low, int is_signed)
{
    uint32_t fill = is_signed && hume_sign(a, a_width) ? UINT32_MAX : 0;
    for (unsigned i = 0; i < hume_limbs(width); i++)
        r[i] = (uint32_t)hume_bits(a, a_width, low + 32 * (long)i, fill);
    hume_trim(r, width);
}

static void hume_wide_concat(uint32_t *r, unsigned width, const uint32_t *high,
                             const uint32_t *low, unsigned low_width)
{
    hume_wide_slice(r, width, high, width - low_width, -(long)low_width, 0);
    for (unsigned i = 0; i < hume_limbs(low_width); i++) r[i] |= low[i];
}

/* A shift's amount, or `most` if that is less. */
static long hume_amount(const uint32_t *a, unsigned width, unsigned most)
{
    for (unsigned i = 1; i < hume_limbs(width); i++)
        if (a[i]) return (long)most;
    return (long)(a[0] < most ? a[0] : most);
}

static void hume_wide_not(uint32_t *r, const uint32_t *a, unsigned width)
{
    for (unsigned i = 0; i < hume_limbs(width); i++) r[i] = ~a[i];
    hume_trim(r, width);
}

static void hume_wide_and(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    for (unsigned i = 0; i < hume_limbs(width); i++) r[i] = a[i] & b[i];
}

static void hume_wide_or(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    for (unsigned i = 0; i < hume_limbs(width); i++) r[i] = a[i] | b[i];
}

static void hume_wide_xor(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    for (unsigned i = 0; i < hume_limbs(width); i++) r[i] = a[i] ^ b[i];
}

static void hume_wide_add(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    uint64_t carry = 0;
    for (unsigned i = 0; i < hume_limbs(width); i++, carry >>= 32)
        r[i] = (uint32_t)(carry += (uint64_t)a[i] + b[i]);
    hume_trim(r, width);
}

static void hume_wide_sub(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    uint64_t carry = 1;
    for (unsigned i = 0; i < hume_limbs(width); i++, carry >>= 32)
        r[i] = (uint32_t)(carry += (uint64_t)a[i] + (uint32_t)~b[i]);
    hume_trim(r, width);
}

static void hume_negate(uint32_t *r, unsigned width)
{
    uint64_t carry = 1;
    for (unsigned i = 0; i < hume_limbs(width); i++, carry >>= 32)
        r[i] = (uint32_t)(carry += (uint32_t)~r[i]);
    hume_trim(r, width);
}

static void hume_wide_mul(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    unsigned limbs = hume_limbs(width);
    hume_clear(r, limbs * sizeof *r);
    for (unsigned i = 0; i < limbs; i++) {
        uint64_t carry = 0;
        for (unsigned j = 0; i + j < limbs; j++, carry >>= 32)
            r[i + j] = (uint32_t)(carry += (uint64_t)a[i] * b[j] + r[i + j]);
    }
    hume_trim(r, width);
}

/* Negative, zero or positive. */
static int hume_compare(const uint32_t *a, const uint32_t *b, unsigned width, int is_signed)
{
    if (is_signed && hume_sign(a, width) != hume_sign(b, width))
        return hume_sign(a, width) ? -1 : 1;
    for (unsigned i = hume_limbs(width); i--;)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* Long division, a limb at a time. With the divisor's top bit set, a guess from the top limbs is
   at most two too large (Knuth, 4.3.1). By zero it gives all ones, and the dividend. */
static void hume_divide(uint32_t *q, uint32_t *r, const uint32_t *a, const uint32_t *b,
                        unsigned width)
{
    unsigned limbs = hume_limbs(width), n = limbs, shift = 0;
    uint32_t u[limbs + 1], v[limbs + 1];
    while (n && !b[n - 1]) n--;
    while (n && !((b[n - 1] << shift) >> 31)) shift++;
    hume_wide_slice(u, 32 * (limbs + 1), a, width, -(long)shift, 0);
    hume_wide_slice(v, 32 * (limbs + 1), b, width, -(long)shift, 0);
    hume_clear(q, limbs * sizeof *q);
    if (!n) hume_wide_not(q, q, width);
    for (unsigned j = n ? limbs - n + 1 : 0; j--;) {
        uint64_t guess = ((uint64_t)u[j + n] << 32 | u[j + n - 1]) / v[n - 1], borrow = 0;
        if (guess > UINT32_MAX) guess = UINT32_MAX;
        for (unsigned i = 0; i <= n; i++) {
            uint64_t owed = guess * v[i] + borrow;
            borrow = (owed >> 32) + (u[j + i] < (uint32_t)owed);
            u[j + i] -= (uint32_t)owed;
        }
        for (; u[j + n]; guess--) hume_wide_add(u + j, u + j, v, 32 * (n + 1));
        q[j] = (uint32_t)guess;
    }
    hume_wide_slice(r, width, u, 32 * (limbs + 1), (long)shift, 0);
}

static void hume_wide_udiv(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    uint32_t remainder[hume_limbs(width)];
    hume_divide(r, remainder, a, b, width);
}

static void hume_wide_urem(uint32_t *r, const uint32_t *a, const uint32_t *b, unsigned width)
{
    uint32_t quotient[hume_limbs(width)];
    hume_divide(quotient, r, a, b, width);
}

/* These three write text at `out`, and give its end. A word takes at most width / 3 + 2 bytes. */
static inline char *hume_decimal(char *out, uint64_t a, unsigned width, int is_signed)
{
    if (is_signed && a >> (width - 1)) {
        *out++ = '-';
        a = 0 - hume_extend(a, width);
    }
    if (a < 100) { /* With no branch on the length, which a processor could not foresee. */
        out[0] = (char)('0' + a / 10);
        out[a > 9] = (char)('0' + a % 10);
        return out + 1 + (a > 9);
    }
    char *end = out + 1;
    for (uint64_t rest = a; rest > 9; rest /= 10) end++;
    for (char *at = end; at > out; a /= 10) *--at = (char)('0' + a % 10);
    return end;
}

static char *hume_wide_decimal(char *out, const uint32_t *a, unsigned width, int is_signed)
{
    unsigned limbs = hume_limbs(width), count = 0;
    uint32_t rest[limbs], groups[width / 29 + 1];
    hume_wide_slice(rest, width, a, width, 0, 0);
    if (is_signed && hume_sign(a, width)) {
        *out++ = '-';
        hume_negate(rest, width);
    }
    do {
        uint64_t carry = 0;
        for (unsigned i = limbs; i--; carry %= 1000000000) {
            carry = carry << 32 | rest[i];
            rest[i] = (uint32_t)(carry / 1000000000);
        }
        groups[count++] = (uint32_t)carry;
        while (limbs && !rest[limbs - 1]) limbs--;
    } while (limbs);
    out = hume_decimal(out, groups[--count], 32, 0);
    while (count--)
        for (uint32_t unit = 100000000; unit; unit /= 10)
            *out++ = (char)('0' + groups[count] / unit % 10);
    return out;
}

static char *hume_utf8(char *out, unsigned code)
{
    if (code > 127) *out++ = (char)(0xc0 | code >> 6);
    *out++ = (char)(code > 127 ? code & 0xbf : code);
    return out;
}
