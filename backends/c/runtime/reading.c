/* Stream text, as values. */

/* The text at hand, and the latest literal. After a failure, `expected` is what that should be. */
typedef struct {
    const char *at, *end, *literal;
    const hume_type *expected;
} hume_source;

/* Replaces the text at hand with more, if there is any. */
static int hume_refill(hume_source *source);

static const unsigned char hume_separates[256] = {
    [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\v'] = 1, ['\f'] = 1, [','] = 1, [';'] = 1, ['"'] = 1,
    ['('] = 1, [')'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1, ['<'] = 1, ['>'] = 1};

/* The length of the quoted character at `at`, or 0. */
static size_t hume_quoted_length(const char *at, const char *end)
{
    size_t room = (size_t)(end - at), length = 3;
    if (room < 3 || *at != '\'') return 0;
    if (at[1] == '\\') length = at[2] == 'x' ? 6 : 4;
    else if (at[1] & 0x80) length = 4;
    return length <= room && at[length - 1] == '\'' ? length : 0;
}

/* Moves past the next literal, and gives its length: 0 at the end of the text. */
static inline size_t hume_next_literal(hume_source *source)
{
    const char *at;
    for (;;) {
        for (at = source->at; at != source->end && hume_separates[(unsigned char)*at];) at++;
        source->literal = source->at = at;
        if (at != source->end) break;
        if (!hume_refill(source)) return 0;
    }
    size_t quoted = *at == '\'' ? hume_quoted_length(at, source->end) : 0;
    if (quoted) at += quoted;
    else while (++at != source->end && !hume_separates[(unsigned char)*at]) continue;
    source->at = at;
    return (size_t)(at - source->literal);
}

/* These two read text that ends in a zero byte. Each gives the end of a short, plain literal. */
static inline const char *hume_scan_word(const char *at, uint64_t *word)
{
    while (hume_separates[(unsigned char)*at]) at++;
    const char *start = at;
    for (*word = 0; *at >= '0' && *at <= '9'; at++) *word = *word * 10 + (unsigned)(*at - '0');
    return hume_separates[(unsigned char)*at] && at - start < 20 ? at : NULL;
}

static inline const char *hume_scan_name(const char *at, uint64_t *bytes)
{
    while (hume_separates[(unsigned char)*at]) at++;
    const char *start = at;
    for (*bytes = 0; *at && !hume_separates[(unsigned char)*at]; at++)
        *bytes = *bytes << 8 | (unsigned char)*at;
    return at - start <= 8 ? at : NULL;
}

static unsigned hume_digit(char c)
{
    if (c >= '0' && c <= '9') return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static int hume_parse_number(const hume_type *type, const char *at, const char *end, char *value)
{
    unsigned width = type->width, limbs = hume_limbs(width), base = 10;
    uint32_t number[limbs + 1], any = 0;
    size_t minus = *at == '-' ? 1 : end - at > 3 && !memcmp(at, "\342\210\222", 3) ? 3 : 0;
    at += *at == '+' ? 1 : minus;
    if (end - at > 2 && *at == '0' && ((at[1] | 32) == 'x' || (at[1] | 32) == 'b')) {
        base = (at[1] | 32) == 'x' ? 16 : 2;
        at += 2;
    }
    if (at == end || end - at > 4200) return 0;
    memset(number, 0, sizeof number);
    for (; at != end; at++) {
        uint64_t carry = hume_digit(*at);
        if (carry >= base) return 0;
        any |= (uint32_t)carry;
        for (unsigned i = 0; i <= limbs; i++, carry >>= 32)
            number[i] = (uint32_t)(carry += (uint64_t)number[i] * base);
        if (number[limbs] || number[width / 32] >> width % 32) return 0;
    }
    if (minus) hume_negate(number, width);
    if (any && (type->kind == HUME_INT && hume_sign(number, width)) != (minus > 0)) return 0;
    if (width > 64) memcpy(value, number, limbs * sizeof *number);
    else hume_store(value, width, (uint64_t)number[1] << 32 | number[0]);
    return 1;
}

static inline int hume_read_word(hume_source *source, const hume_type *type, char *value)
{
    size_t length = hume_next_literal(source), i = 0;
    const char *text = source->literal;
    uint64_t number = 0;
    source->expected = type;
    if (!length) return 0;
    for (; i < length && text[i] >= '0' && text[i] <= '9'; i++)
        number = number * 10 + (unsigned)(text[i] - '0');
    if (i < length || i > 19 || type->width > 64
        || number > hume_mask(type->width) >> (type->kind == HUME_INT))
        return hume_parse_number(type, text, text + length, value);
    hume_store(value, type->width, number);
    return 1;
}

/* Decodes one character of up to 8 bits, and gives its length, or 0. */
static size_t hume_decode(const char *at, const char *end, char *value)
{
    *value = *at;
    if (!(*at & 0x80)) return 1;
    if (end - at < 2 || (*at & 0xfe) != 0xc2 || (at[1] & 0xc0) != 0x80) return 0;
    hume_store(value, 8, (unsigned)((*at & 3) << 6 | (at[1] & 63)));
    return 2;
}

static int hume_parse_char(const char *text, size_t length, char *value)
{
    static const char letters[] = "ntr0\\'\"", meanings[] = "\n\t\r\0\\'\"";
    if (hume_quoted_length(text, text + length) != length) return 0;
    if (text[1] != '\\') return hume_decode(text + 1, text + length, value) == length - 2;
    if (length == 6) {
        hume_store(value, 8, hume_digit(text[3]) * 16 + hume_digit(text[4]));
        return hume_digit(text[3]) < 16 && hume_digit(text[4]) < 16;
    }
    const char *letter = memchr(letters, text[2], sizeof letters - 1);
    if (letter) *value = meanings[letter - letters];
    return letter != NULL;
}

/* `fold` is 32 to ignore the case of `text`, and otherwise 0. */
static inline int hume_is_word(const char *text, size_t length, const char *word, int fold)
{
    for (size_t i = 0; i < length; i++)
        if (!word[i] || (char)(text[i] | fold) != word[i]) return 0;
    return !word[length];
}

static int hume_read_parts(hume_source *source, const hume_type *type, char *value)
{
    if (type->kind <= HUME_INT) return hume_read_word(source, type, value);
    if (type->kind != HUME_TUPLE && type->kind != HUME_VECTOR) {
        size_t length = hume_next_literal(source), tag = 0;
        const char *text = source->literal;
        source->expected = type;
        if (!length || type->kind == HUME_STRING) return 0;
        if (type->kind == HUME_CHAR) return hume_parse_char(text, length, value);
        if (type->kind == HUME_BOOL) {
            *value = (char)hume_is_word(text, length, "true", 32);
            return *value || hume_is_word(text, length, "false", 32);
        }
        while (tag < type->count && !hume_is_word(text, length, type->members[tag].name, 0)) tag++;
        if (tag == type->count) return 0;
        if (type->size > 1) memset(value, 0, type->size);
        hume_store(value, type->width, tag);
        type = type->members[tag].type;
    }
    for (size_t i = 0; i < type->count; i++) {
        const hume_type *item = hume_item_type(type, i);
        char *at = value + hume_item_offset(type, i);
        if (item->kind <= HUME_INT ? !hume_read_word(source, item, at)
                                   : !hume_read_parts(source, item, at))
            return 0;
    }
    return 1;
}

/* An input stream's next value. A stream of plain `char` takes every character. */
static int hume_read(hume_source *source, const hume_type *type, char *value)
{
    if (type->kind != HUME_CHAR) return hume_read_parts(source, type, value);
    if (source->at == source->end && !hume_refill(source)) return 0;
    size_t length = hume_decode(source->at, source->end, value);
    source->expected = type;
    source->literal = source->at;
    source->at += length ? length : 1;
    return length > 0;
}
