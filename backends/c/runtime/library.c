/* A run that humec drives, from compiler/_simulate/native.py. It returns whenever it needs a value
   that is not at hand, or has much output. A packed value is its leaves in order: a word in 64-bit
   units, lowest first, and a string as its length in one unit and then its bytes. */

/* Output in order. `marks` has a tag and an offset wherever the tag changes. */
typedef struct { hume_buffer data, marks; int64_t tag; } hume_channel;

typedef struct {
    hume_host host;
    uint64_t silent;
    int is_packed, is_prompt;
    struct { hume_source packed; int source, has_ended; } inputs[HUME_INPUTS + 1];
    hume_source sources[HUME_INPUTS + 1];
    struct { int channel, tag; } outputs[HUME_OUTPUTS + 1];
    hume_channel channels[HUME_OUTPUTS + 1];
#ifdef HUME_RANDOM_INPUTS
    hume_sequence sequences[HUME_INPUTS + 1];
#endif
} hume_session;

static int hume_refill(hume_source *source)
{
    (void)source;
    return 0;
}

static void hume_pack_leaf(void *context, char *leaf, unsigned width)
{
    const hume_text *text = (const void *)(width ? NULL : leaf);
    for (unsigned low = 0; low < width || !low; low += 64) {
        uint64_t unit = width > 64 ? hume_bits((const void *)leaf, width, (long)low, 0)
                        : text     ? text->length
                                   : hume_load(leaf, width);
        hume_append(context, &unit, sizeof unit);
    }
    if (text) hume_append(context, text->bytes, text->length);
}

static void hume_unpack_leaf(void *context, char *leaf, unsigned width)
{
    hume_source *source = context;
    for (unsigned low = 0; low < width; low += 64) {
        uint64_t unit;
        memcpy(&unit, source->at, sizeof unit);
        source->at += sizeof unit;
        hume_store(leaf + low / 8, width > 64 ? 32 : width, unit);
        if (width > 64 && low + 32 < width) hume_store(leaf + low / 8 + 4, 32, unit >> 32);
    }
}

static int hume_fetch(hume_host *host, int input, char *value)
{
    hume_session *session = (hume_session *)host;
#ifdef HUME_RANDOM_INPUTS
    if (hume_draw_input(hume_drawns + input, &host->design, session->sequences + input))
        return HUME_GIVEN;
#endif
    hume_source *packed = &session->inputs[input].packed;
    hume_source *text = session->sources + session->inputs[input].source;
    const char *start = text->at;
    if (packed->at != packed->end) {
        hume_walk(hume_inputs[input].type, value, hume_unpack_leaf, packed);
        return HUME_GIVEN;
    }
    if (session->inputs[input].has_ended) return HUME_ENDED;
    if (start && (text->at = hume_scan(&host->design, input, start))) return HUME_GIVEN;
    text->at = start;
    if (hume_read(text, hume_inputs[input].type, value)) return HUME_GIVEN;
    text->at = start;
    return HUME_AWAITED;
}

static inline hume_buffer *hume_tagged(hume_session *session, int number, int64_t tag)
{
    hume_channel *channel = session->channels + number;
    uint64_t next_flush = (session->host.design.cycle + 1023) / 1024 * 1024;
    if (!channel->marks.length || channel->tag != tag) {
        int64_t mark[2] = {tag, (int64_t)channel->data.length};
        hume_append(&channel->marks, mark, sizeof mark);
        channel->tag = tag;
    }
    if (channel->data.length > 65536) session->host.until = 0;
    if (session->is_prompt && next_flush < session->host.until) session->host.until = next_flush;
    return &channel->data;
}

static void hume_deliver(hume_host *host, int output, char *value)
{
    hume_session *session = (hume_session *)host;
    if (host->design.cycle <= session->silent) return;
    hume_buffer *out =
        hume_tagged(session, session->outputs[output].channel, session->outputs[output].tag);
    char *end = hume_room(out, 1024);
    if (session->is_packed) hume_walk(hume_outputs[output].type, value, hume_pack_leaf, out);
    else if (end && (end = hume_format(&host->design, output, end))) out->length = end - out->bytes;
    else hume_print(out, hume_outputs[output].type, value);
}

/* On channel 0, tagged -1 - wire: the cycle, and the packed value. */
static void hume_log(hume_host *host, uint64_t cycle, const hume_link *link, const void *value)
{
    hume_session *session = (hume_session *)host;
    if (cycle <= session->silent) return;
    hume_buffer *out = hume_tagged(session, 0, -1 - link->wire);
    hume_append(out, &cycle, sizeof cycle);
    hume_walk(link->type, (char *)value, hume_pack_leaf, out);
}

/* The first `silent` cycles give no output. `routes` has each input's source, then each output's
   channel and tag. A prompt session returns at every 1,024th cycle if it has output. */
hume_session *hume_open(uint32_t *key, size_t limbs, int is_endless, uint64_t silent,
                        int is_packed, int is_prompt, const int *routes)
{
    hume_session *session = calloc(1, sizeof *session);
    if (!session) return NULL;
    hume_begin(&session->host, key, limbs, is_endless);
#ifdef HUME_RANDOM_INPUTS
    uint64_t seed = key[1] | (limbs > 1 ? (uint64_t)key[2] << 32 : 0), first = hume_splitmix(&seed);
    for (int i = 0; i < HUME_INPUTS; i++) session->sequences[i].state = first + (uint64_t)i;
#endif
    session->silent = silent;
    session->is_packed = is_packed;
    session->is_prompt = is_prompt;
    for (int i = 0; i < HUME_INPUTS; i++) session->inputs[i].source = *routes++;
    for (int i = 0; i < HUME_OUTPUTS; i++) {
        session->outputs[i].channel = *routes++;
        session->outputs[i].tag = *routes++;
    }
    return session;
}

void hume_close(hume_session *session)
{
    for (int i = 0; i <= HUME_OUTPUTS; i++) {
        free(session->channels[i].data.bytes);
        free(session->channels[i].marks.bytes);
    }
    hume_end(&session->host);
    free(session);
}

/* The caller keeps the bytes of these two until they are replaced. Text has a zero after it. */
void hume_give(hume_session *session, int input, const char *bytes, size_t length, int are_last)
{
    session->inputs[input].packed.at = bytes;
    session->inputs[input].packed.end = bytes + length;
    session->inputs[input].has_ended = are_last;
}

/* Gives the number of bytes that were left of the text before. */
size_t hume_lend(hume_session *session, int source, const char *bytes, size_t length)
{
    hume_source *text = session->sources + source;
    size_t left = text->at ? (size_t)(text->end - text->at) : 0;
    text->at = bytes;
    text->end = bytes + length;
    return left;
}

/* The number of lines, if the text has only letters, digits, minus signs and spaces. Otherwise -1.
   The inner loop has a fixed length, so that compilers use vector instructions. */
long hume_count_bare_lines(const unsigned char *text, size_t length)
{
    long lines = 0;
    for (size_t start = 0; start < length; start += 128) {
        unsigned char last[128], ends = 0, others = 0;
        const unsigned char *block = text + start;
        if (length - start < 128) block = memcpy(memset(last, ' ', 128), block, length - start);
        for (int i = 0; i < 128; i++) {
            unsigned char c = block[i], digit = c - '0', letter = (c | 32) - 'a';
            ends += c == '\n';
            others += (digit < 10) + (letter < 26) + (c == ' ') + (c == '-');
        }
        if (ends + others < 128) return -1;
        lines += ends;
    }
    return lines;
}

/* `report` gets the cycle, the awaited input, the fault's site, and then for each channel the
   address and length of its data and of its marks. Those last until the next call. */
int hume_go(hume_session *session, uint64_t until, int64_t *report)
{
    hume_host *host = &session->host;
    host->until = until;
    hume_status status = hume_run(host);
    *report++ = (int64_t)host->design.cycle;
    *report++ = host->awaited;
    *report++ = host->design.site;
    for (int i = 0; i < 2 * (HUME_OUTPUTS + 1); i++) {
        hume_channel *channel = session->channels + i / 2;
        hume_buffer *buffer = i % 2 ? &channel->marks : &channel->data;
        if (buffer->failed) status = HUME_NO_MEMORY;
        *report++ = (int64_t)(uintptr_t)buffer->bytes;
        *report++ = (int64_t)buffer->length;
        buffer->length = 0;
    }
    return (int)status;
}

const char *hume_subject(hume_session *session)
{
    return session->host.design.subject;
}

/* After a deadlock: logs each value that waits, for the next hume_go to report, and puts the name
   of each box that is blocked in `blocked`. */
void hume_examine(hume_session *session, const char **blocked)
{
    hume_host *host = &session->host;
    for (int i = 0; i < HUME_SLOTS; i++) {
        const hume_slot *slot = hume_slots + i;
        hume_link link = {slot->wire, slot->name, slot->type};
        if (!slot->name || !hume_is_full(host, slot)) continue;
        char *value = slot->type ? hume_gather(host, slot) : NULL;
        if (value) hume_log(host, UINT64_MAX, &link, value);
        else if (slot->type) session->channels->data.failed = 1;
        else *blocked++ = slot->name;
        free(value);
    }
}
