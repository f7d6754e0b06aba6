/* Strings never change once made. Between cycles, the live ones are copied to a fresh heap. */

#include <stdlib.h>
#include <string.h>

struct hume_block { struct hume_block *older; size_t used, size; char bytes[]; };

static char *hume_allocate(hume_heap *heap, size_t size)
{
    struct hume_block *block = heap->newest;
    if (!block || block->size - block->used < size) {
        size_t room = size < 32768 ? 65536 : 2 * size;
        if (size > SIZE_MAX / 4 || !(block = malloc(sizeof *block + room))) {
            heap->failed = 1;
            return NULL;
        }
        block->older = heap->newest;
        block->used = 0;
        block->size = room;
        heap->newest = block;
    }
    heap->used += size;
    block->used += size;
    return block->bytes + block->used - size;
}

static void hume_free_blocks(struct hume_block *block)
{
    while (block) {
        struct hume_block *older = block->older;
        free(block);
        block = older;
    }
}

static hume_text hume_keep(hume_heap *heap, const char *bytes, size_t length)
{
    char *copy = length ? hume_allocate(heap, length) : NULL;
    return copy ? (hume_text){memcpy(copy, bytes, length), length} : (hume_text){"", 0};
}

static hume_text hume_join(hume_heap *heap, hume_text a, hume_text b)
{
    struct hume_block *block = heap->newest;
    if (!a.length || !b.length) return a.length ? a : b;
    /* The newest string can grow where it is. */
    int grows = block && block->used >= a.length && block->size - block->used >= b.length
                && a.bytes == block->bytes + block->used - a.length;
    char *tail = hume_allocate(heap, grows ? b.length : a.length + b.length);
    if (!tail) return a;
    if (!grows) tail = (char *)memcpy(tail, a.bytes, a.length) + a.length;
    memcpy(tail, b.bytes, b.length);
    return (hume_text){tail - a.length, a.length + b.length};
}

static hume_text hume_show(hume_heap *heap, uint64_t a, unsigned width, int is_signed)
{
    char text[24];
    return hume_keep(heap, text, (size_t)(hume_decimal(text, a, width, is_signed) - text));
}

static hume_text hume_wide_show(hume_heap *heap, const uint32_t *a, unsigned width, int is_signed)
{
    char text[width / 3 + 2];
    return hume_keep(heap, text, (size_t)(hume_wide_decimal(text, a, width, is_signed) - text));
}

static hume_text hume_show_char(hume_heap *heap, unsigned code)
{
    char text[2];
    return hume_keep(heap, text, (size_t)(hume_utf8(text, code) - text));
}
