/* Values of any type, by its description. */

#include <stdlib.h>
#include <string.h>

enum { HUME_WORD, HUME_INT, HUME_BOOL, HUME_CHAR, HUME_STRING, HUME_TUPLE, HUME_VECTOR, HUME_DATA };

/* A `data` type starts with its tag, of `width` bits. Its members are its constructors, and each of
   those is a tuple that lies over the whole value. A vector has one member, `count` times. */
typedef struct hume_type {
    int kind, has_text;
    unsigned width;
    size_t size, count;
    const struct hume_member *members;
    const char *name;
} hume_type;

typedef struct hume_member {
    const char *name;
    size_t name_length, offset;
    const hume_type *type;
} hume_member;

static const hume_type hume_no_fields = {HUME_TUPLE, 0, 0, 0, 0, NULL, NULL};

static inline const hume_type *hume_item_type(const hume_type *type, size_t i)
{
    return type->members[type->kind == HUME_VECTOR ? 0 : i].type;
}

static inline size_t hume_item_offset(const hume_type *type, size_t i)
{
    return type->kind == HUME_VECTOR ? i * type->members->type->size : type->members[i].offset;
}

static inline void hume_store(void *at, unsigned width, uint64_t word)
{
    if (width <= 8) *(uint8_t *)at = (uint8_t)word;
    else if (width <= 16) *(uint16_t *)at = (uint16_t)word;
    else if (width <= 32) *(uint32_t *)at = (uint32_t)word;
    else *(uint64_t *)at = word;
}

/* Visits each leaf in order, and the fields of every constructor. A string has width 0. */
static void hume_walk(const hume_type *type, char *value,
                      void (*visit)(void *context, char *leaf, unsigned width), void *context)
{
    if (type->kind < HUME_TUPLE || type->kind == HUME_DATA) visit(context, value, type->width);
    for (size_t i = 0; i < type->count; i++)
        hume_walk(hume_item_type(type, i), value + hume_item_offset(type, i), visit, context);
}

/* One that cannot grow has `failed`, and loses what is added. */
typedef struct { char *bytes; size_t length, capacity; int failed; } hume_buffer;

static char *hume_grow(hume_buffer *buffer, size_t size)
{
    size_t capacity = 2 * (buffer->length + size) + 4096;
    char *bytes = realloc(buffer->bytes, capacity);
    buffer->failed |= !bytes;
    if (!bytes) return NULL;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return bytes + buffer->length;
}

static inline char *hume_room(hume_buffer *buffer, size_t size)
{
    if (buffer->capacity - buffer->length <= size) return hume_grow(buffer, size);
    return buffer->bytes + buffer->length;
}

static void hume_append(hume_buffer *buffer, const void *bytes, size_t size)
{
    char *out = size ? hume_room(buffer, size) : NULL;
    if (!out) return;
    memcpy(out, bytes, size);
    buffer->length += size;
}

static int hume_has_text(const hume_type *type, const char *value)
{
    if (!type->has_text || type->kind < HUME_TUPLE) return type->has_text;
    if (type->kind == HUME_DATA)
        return hume_has_text(type->members[hume_load(value, type->width)].type, value);
    for (size_t i = 0; i < type->count; i++)
        if (hume_has_text(hume_item_type(type, i), value + hume_item_offset(type, i))) return 1;
    return 0;
}

/* After each part come `gap` spaces, which is 0 or 1. */
static inline void hume_print_word(hume_buffer *out, const hume_type *type, const char *value,
                                   size_t gap)
{
    unsigned width = type->width;
    int is_signed = type->kind == HUME_INT;
    char *end = hume_room(out, width + 3);
    if (!end) return;
    if (width > 64) end = hume_wide_decimal(end, (const void *)value, width, is_signed);
    else end = hume_decimal(end, hume_load(value, width), width, is_signed);
    *end = ' ';
    out->length = (size_t)(end - out->bytes) + gap;
}

static void hume_print_parts(hume_buffer *out, const hume_type *type, const char *value, size_t gap)
{
    char code[2];
    if (type->kind <= HUME_INT) {
        hume_print_word(out, type, value, gap);
    } else if (type->kind == HUME_BOOL) {
        hume_append(out, *value ? "true " : "false ", (*value ? 4 : 5) + gap);
    } else if (type->kind == HUME_CHAR) {
        hume_append(out, code, (size_t)(hume_utf8(code, (unsigned char)*value) - code));
    } else if (type->kind == HUME_STRING) {
        const hume_text *text = (const void *)value;
        hume_append(out, text->bytes, text->length);
    } else if (type->kind == HUME_DATA) {
        const hume_member *constructor = type->members + hume_load(value, type->width);
        char *end = hume_room(out, constructor->name_length + 1);
        if (!end) return;
        for (const char *letter = constructor->name; *letter;) *end++ = *letter++;
        *end = ' ';
        out->length += constructor->name_length + gap;
        type = constructor->type;
    }
    for (size_t i = 0; i < type->count; i++) {
        const hume_type *item = hume_item_type(type, i);
        const char *at = value + hume_item_offset(type, i);
        if (item->kind <= HUME_INT) hume_print_word(out, item, at, gap);
        else hume_print_parts(out, item, at, gap);
    }
}

/* What an output stream prints for a value. */
static void hume_print(hume_buffer *out, const hume_type *type, const char *value)
{
    size_t start = out->length, gap = !type->has_text || !hume_has_text(type, value);
    hume_print_parts(out, type, value, gap);
    if (gap && out->length > start) out->bytes[out->length - 1] = '\n';
    else if (gap) hume_append(out, "\n", 1);
}
