/* The command: stream text on files, and messages. */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    hume_source text;
    hume_buffer line;
    FILE *file;
    const char *name;
    unsigned long long number;
    int may_wait, has_ended, is_after_return, has_rows, is_signed, is_in_value, is_cell_empty, depth;
} hume_input_file;

/* What a file held stays until the run is known not to have failed on its input. */
typedef struct { FILE *file; int is_draft; } hume_output_file;

static struct {
    hume_host host;
    hume_input_file sources[HUME_INPUTS + 1], *inputs[HUME_INPUTS + 1];
    hume_output_file files[HUME_OUTPUTS + 1];
    FILE *outputs[HUME_OUTPUTS + 1];
    hume_buffer text;
} hume_command;

static void hume_stop(int code, const char *format, ...)
{
    va_list arguments;
    fflush(NULL);
    fputs("error: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(code);
}

static void hume_require_written(int is_written)
{
    if (!is_written) hume_stop(2, "cannot write the program's output: %s", strerror(errno));
}

static void hume_write(FILE *file)
{
    hume_buffer *text = &hume_command.text;
    if (text->failed) hume_stop(4, "out of memory");
    if (text->length) hume_require_written(fwrite(text->bytes, text->length, 1, file) == 1);
    text->length = 0;
}

static int hume_has_sign(const hume_type *type)
{
    for (size_t i = 0; i < type->count; i++)
        if (hume_has_sign(hume_item_type(type, i))) return 1;
    return type->kind == HUME_INT;
}

/* Whether a row has a cell such as `(5)`, as accountants write -5, beside others that are bare. */
static int hume_has_bracketed_cell(const char *start, const char *end)
{
    int has_bracketed = 0, has_bare = 0, starts_cell = 1;
    for (const char *at = start; at != end; at++) {
        const char *close = at + 1;
        while (*at == '(' && close != end && hume_digit(*close) < 10) close++;
        if (starts_cell && close > at + 1 && close != end && *close == ')') {
            has_bracketed = 1;
            at = close;
        }
        has_bare |= !hume_separates[(unsigned char)*at];
        if (*at != ' ' && *at != '"') starts_cell = *at == ',' || *at == ';' || *at == '\t';
    }
    return has_bracketed && has_bare;
}

/* Refuses what a spreadsheet may have meant otherwise: that, an empty cell, and a comma or a space
   between digits, in a cell that is quoted or has semicolons or tabs around it. */
static void hume_check_row(hume_input_file *input)
{
    const char *at = input->text.at, *end = input->text.end, *problem = NULL;
    int is_filled = input->depth, is_quoted = 0, has_cells = 0, has_group = 0, has_gap = 0;
    for (const char *start = at; at != end; at++) {
        size_t quoted = hume_quoted_length(at, end);
        int is_inside = at != start && at + 1 != end && hume_digit(at[-1]) < 10
                        && hume_digit(at[1]) < 10 && !input->depth;
        int is_group = is_inside && (*at == ',' || (*at == ' ' && end - at > 3
                       && hume_digit(at[2]) < 10 && hume_digit(at[3]) < 10));
        has_group |= is_group;
        has_cells |= (is_group && is_quoted) || (!input->depth && *at == ';')
                     || (*at == '\t' && is_inside);
        if (*at == ',' || *at == ';' || (*at == '\t' && at != start && at[-1] == '\t')) {
            has_gap |= *at == '\t' ? is_filled : !is_filled;
            is_filled &= *at == '\t';
        } else if (*at == '"') {
            has_gap |= is_quoted && at[-1] == '"';
            is_quoted = !is_quoted;
        } else if (*at && strchr("([{<)]}>", *at)) {
            input->depth += strchr("([{<", *at) ? 1 : -(input->depth > 0);
            is_filled = 1;
        } else if (!hume_separates[(unsigned char)*at]) {
            if (has_gap) problem = "an empty cell; fill it in, or remove its separator";
            is_filled = 1;
            at += quoted ? quoted - 1 : 0;
        }
        if (*at == ',' || *at == ';') input->is_cell_empty = !input->depth;
        else if (is_filled) input->is_cell_empty = 0;
    }
    if (has_cells && has_group)
        problem = "what may be one number, with a decimal comma or thousands separator";
    if (input->is_signed && hume_has_bracketed_cell(input->text.at, end))
        problem = "a number in brackets, which may be negative; write it bare or with a minus";
    if (problem) hume_stop(2, "%s, line %llu: found %s", input->name, input->number, problem);
}

static int hume_refill(hume_source *source)
{
    hume_input_file *input = (hume_input_file *)source;
    hume_buffer *line = &input->line;
    if (input->is_in_value && input->is_cell_empty)
        hume_stop(2, "%s, line %llu: the last cell is empty", input->name, input->number);
    input->is_cell_empty = 0;
    if (input->may_wait) hume_require_written(!fflush(NULL));
    for (line->length = 0; !input->has_ended;) {
        int c = getc(input->file), is_rest = c == '\n' && input->is_after_return;
        char *end = hume_room(line, 1);
        if (!end) hume_stop(4, "out of memory");
        input->is_after_return = c == '\r';
        input->has_ended = c == EOF;
        if (is_rest || c == EOF) continue;
        *end = c == '\r' ? '\n' : (char)c;
        line->length++;
        if (*end == '\n') break;
    }
    if (ferror(input->file)) hume_stop(2, "cannot read %s: %s", input->name, strerror(errno));
    size_t skipped =
        !input->number && line->length > 2 && !memcmp(line->bytes, "\357\273\277", 3) ? 3 : 0;
    source->literal = source->at = line->bytes + skipped;
    source->end = line->bytes + line->length;
    if (source->at == source->end) return 0;
    input->number++;
    if (!input->has_rows) return 1;
    if (input->number == 1 && source->end - source->at == 6 && !memcmp(source->at, "sep=", 4))
        source->at = source->end;
    hume_check_row(input);
    return 1;
}

static int hume_fetch(hume_host *host, int number, char *value)
{
    hume_input_file *input = hume_command.inputs[number];
    hume_source *text = &input->text;
    const hume_port *port = hume_inputs + number;
    (void)host;
    input->is_in_value = 0;
    if (port->type->kind != HUME_CHAR) {
        if (!hume_next_literal(text)) return HUME_ENDED;
        text->at = text->literal;
    } else if (text->at == text->end && !hume_refill(text)) {
        return HUME_ENDED;
    }
    input->is_in_value = 1;
    if (hume_read(text, port->type, value)) return HUME_GIVEN;
    char found[48] = "the end of the input";
    int length = text->at - text->literal > 40 ? 40 : (int)(text->at - text->literal);
    if (length) sprintf(found, "'%.*s'", length, text->literal);
    for (int i = 0; i < length; i++)
        if (text->literal[i] < ' ' || text->literal[i] > '~')
            strcpy(found, "text that is not plain ASCII");
    hume_stop(2, "%s, line %llu: stream `%s`: expected %s, found %s", input->name, input->number,
              port->name, text->expected->name, found);
    return HUME_ENDED;
}

static void hume_deliver(hume_host *host, int output, char *value)
{
    (void)host;
    hume_print(&hume_command.text, hume_outputs[output].type, value);
    hume_write(hume_command.outputs[output]);
}

static void hume_spell_text(const char *at, size_t length, char quote)
{
    char also = length && memchr(at, '"', length) ? '\'' : quote;
    fputc(quote, stderr);
    for (size_t i = 0; i < length; i++) {
        unsigned c = (unsigned char)at[i], next = c == 0xc2 ? (unsigned char)at[i + 1] : 0;
        if (next && (next <= 0xa0 || next == 0xad)) fprintf(stderr, "\\x%02x", next), i++;
        else if (c == '\n') fputs("\\n", stderr);
        else if (c == '\t') fputs("\\t", stderr);
        else if (c == '\r') fputs("\\r", stderr);
        else if (c < ' ' || c == 127) fprintf(stderr, "\\x%02x", c);
        else fprintf(stderr, at[i] == quote || at[i] == also || c == '\\' ? "\\%c" : "%c", at[i]);
    }
    fputc(quote, stderr);
}

/* A value as Hume source, on standard error. */
static void hume_spell(const hume_type *type, const char *value, int is_nested)
{
    hume_buffer *text = &hume_command.text;
    if (type->kind < HUME_TUPLE) {
        hume_print_parts(text, type, value, 0);
        if (text->failed) hume_stop(4, "out of memory");
        if (type->has_text)
            hume_spell_text(text->bytes, text->length, type->kind == HUME_CHAR ? '\'' : '"');
        else
            fprintf(stderr, is_nested && *text->bytes == '-' ? "(%.*s)" : "%.*s",
                    (int)text->length, text->bytes);
        text->length = 0;
    } else if (type->kind == HUME_DATA) {
        const hume_member *constructor = type->members + hume_load(value, type->width);
        const hume_type *fields = constructor->type;
        fprintf(stderr, is_nested && fields->count ? "(%s" : "%s", constructor->name);
        for (size_t i = 0; i < fields->count; i++) {
            fputc(' ', stderr);
            hume_spell(fields->members[i].type, value + fields->members[i].offset, 1);
        }
        if (is_nested && fields->count) fputc(')', stderr);
    } else {
        int is_record = type->count && type->members->name;
        fputs(type->kind == HUME_VECTOR ? "<<" : is_record ? "{" : "(", stderr);
        for (size_t i = 0; i < type->count; i++) {
            if (i) fputs(", ", stderr);
            if (is_record) fprintf(stderr, "%s = ", type->members[i].name);
            hume_spell(hume_item_type(type, i), value + hume_item_offset(type, i), 0);
        }
        fputs(type->kind == HUME_VECTOR ? ">>" : is_record ? "}" : ")", stderr);
    }
}

static void hume_log(hume_host *host, uint64_t cycle, const hume_link *link, const void *value)
{
    (void)host;
    hume_require_written(!fflush(stdout));
    fprintf(stderr, "cycle %llu: %s = ", (unsigned long long)cycle, link->name);
    hume_spell(link->type, value, 0);
    fputc('\n', stderr);
}

static FILE *hume_open(const hume_port *port, const char *mode)
{
    FILE *file = fopen(port->path, mode);
    if (!file)
        hume_stop(2, "stream `%s` cannot %s %s: %s", port->name, *mode == 'r' ? "read" : "write",
                  port->path, strerror(errno));
    return file;
}

static void hume_open_input(int number)
{
    const hume_port *port = hume_inputs + number;
    int first = 0;
    while (first < number && strcmp(hume_inputs[first].path, port->path)) first++;
    hume_input_file *input = hume_command.inputs[number] = hume_command.sources + first;
    if (first == number) {
        int is_standard = !strcmp(port->path, "std_in");
        input->file = is_standard ? stdin : hume_open(port, "rb");
        input->name = is_standard ? "standard input" : port->path;
        input->may_wait = ftell(input->file) < 0;
        input->has_rows = 1;
    }
    input->is_signed |= hume_has_sign(port->type);
    input->has_rows &= port->type->kind != HUME_CHAR;
}

static FILE *hume_open_output(int number)
{
    const hume_port *port = hume_outputs + number;
    hume_output_file *output = hume_command.files + number;
    if (!strcmp(port->path, "std_out")) return stdout;
    if (!strcmp(port->path, "std_err")) return stderr;
    for (int i = 0; i < HUME_INPUTS; i++)
        if (!strcmp(hume_inputs[i].path, port->path))
            hume_stop(2, "stream `%s` would overwrite an input, %s", port->name, port->path);
    for (int i = 0; i < number; i++)
        if (!strcmp(hume_outputs[i].path, port->path)) return hume_command.outputs[i];
    const char *suffix = strrchr(port->path, '.');
    output->file = hume_open(port, "ab");
    output->is_draft = !fseek(output->file, 0, SEEK_END) && ftell(output->file) > 0;
    if (!output->is_draft) return output->file;
    if (suffix && (hume_is_word(suffix, strlen(suffix), ".hume", 32)
                   || hume_is_word(suffix, strlen(suffix), ".harpo", 32)))
        hume_stop(2, "stream `%s` would overwrite a program, %s", port->name, port->path);
    fclose(output->file);
    hume_require_written((output->file = tmpfile()) != NULL);
    return output->file;
}

static void hume_keep_draft(int number)
{
    FILE *draft = hume_command.files[number].file, *file = hume_open(hume_outputs + number, "wb");
    rewind(draft);
    for (int c; (c = getc(draft)) != EOF;) hume_require_written(putc(c, file) != EOF);
    hume_require_written(!ferror(draft) && !fclose(file));
}

static int hume_report(hume_host *host, hume_status status)
{
    const hume_design *design = &host->design;
    unsigned long long cycle = design->cycle;
    if (status == HUME_RUNNING || status == HUME_FINISHED) return 0;
    if (status == HUME_FAULT)
        fprintf(stderr, "error: run-time error in cycle %llu, in %s: %s\n", cycle, design->subject,
                design->cause);
    else if (status == HUME_DEADLOCK)
        fprintf(stderr, "error: deadlock in cycle %llu\n", cycle);
    else
        fprintf(stderr, "error: %s `%s` is violated in cycle %llu\n",
                status == HUME_CONTRACT ? "contract" : "invariant", design->subject, cycle);
    for (int i = 0; status == HUME_DEADLOCK && i < HUME_SLOTS; i++) {
        const hume_slot *slot = hume_slots + i;
        if (!slot->name || !hume_is_full(host, slot)) continue;
        fputs("  ", stderr);
        char *value = slot->type ? hume_gather(host, slot) : NULL;
        if (value) hume_spell(slot->type, value, 0);
        free(value);
        fprintf(stderr, slot->type ? " waits at %s\n" : "%s is blocked\n", slot->name);
    }
    return 1;
}

/* A whole number of up to `count` limbs, or the end of the program. */
static void hume_option(const char *name, const char *text, uint32_t *limbs, unsigned count)
{
    const hume_type type = {HUME_WORD, 0, 32 * count, 0, 0, NULL, NULL};
    if (!*text || !hume_parse_number(&type, text, text + strlen(text), (char *)limbs))
        hume_stop(2, "%s takes a whole number, not '%s'", name, text);
}

int main(int argc, char **argv)
{
    static uint32_t key[1 + 448];
    hume_host *host = &hume_command.host;
    uint64_t limit = UINT64_MAX;
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        size_t length = strcspn(option, "=");
        const char *text = option[length] ? option + length + 1 : ++i < argc ? argv[i] : "";
        uint32_t limbs[3];
        if (hume_is_word(option, length, "--seed", 0)) {
            hume_option("--seed", text + (*text == '-'), key + 1, 448);
        } else if (hume_is_word(option, length, "--cycles", 0)) {
            hume_option("--cycles", text, limbs, 3);
            limit = limbs[2] ? UINT64_MAX - 1 : (uint64_t)limbs[1] << 32 | limbs[0];
        } else {
            int is_help = !strcmp(option, "--help") || !strcmp(option, "-h");
            fprintf(is_help ? stdout : stderr, "usage: %s [--cycles N] [--seed N]\n", argv[0]);
            return is_help ? 0 : 2;
        }
    }
    /* Inputs first, so that a missing one leaves every output alone. */
    for (int i = 0; i < HUME_INPUTS; i++) hume_open_input(i);
    for (int i = 0; i < HUME_OUTPUTS; i++) hume_command.outputs[i] = hume_open_output(i);
    hume_append(&hume_command.text, hume_printed, sizeof hume_printed - 1);
    hume_write(stdout);
    hume_begin(host, key, 448, limit == UINT64_MAX);
    hume_status status = HUME_RUNNING;
    while (status == HUME_RUNNING && host->until < limit) {
        host->until += limit - host->until < 65536 ? limit - host->until : 65536;
        status = hume_run(host);
        hume_require_written(!fflush(NULL));
    }
    if (status == HUME_NO_MEMORY) hume_stop(4, "out of memory");
    for (int i = 0; i < HUME_OUTPUTS; i++)
        if (hume_command.files[i].is_draft) hume_keep_draft(i);
    int code = hume_report(host, status);
    hume_end(host);
    return code;
}
