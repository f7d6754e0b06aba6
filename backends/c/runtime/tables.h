/* The program, described for the code below. Offsets are into its state. */

/* `link` is an input's position among the links marked `trace`, or -1. */
typedef struct {
    const char *name, *path;
    const hume_type *type;
    size_t value, valid, ready;
    int link;
} hume_port;

typedef struct { int wire; const char *name; const hume_type *type; } hume_link;

/* A value with memories is stored in pieces, each `count` of its leaves, `step` apart. At `offset`
   is the one leaf, or else the number of a buffer in the `pool`. */
typedef struct {
    size_t first, step, count;
    unsigned width;
    size_t offset, pool, buffer_size;
} hume_piece;

/* A part of the state: a wire, with its number and its target's name; a box that may be blocked,
   which has no type; or something else, which has no name. At offset 0, `full` is always true. */
typedef struct {
    const char *name;
    int wire;
    size_t full;
    const hume_type *type;
    size_t value, piece_count;
    const hume_piece *pieces;
} hume_slot;
