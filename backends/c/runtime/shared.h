#ifndef HUME_SHARED
#define HUME_SHARED

typedef enum {
    HUME_RUNNING,
    HUME_FINISHED,  /* Nothing moved, and an input had no value or a `final` condition holds. */
    HUME_DEADLOCK,
    HUME_INVARIANT, /* `subject` is violated. */
    HUME_CONTRACT,  /* The same, for a `pre` or a `post`. */
    HUME_FAULT,     /* `subject` met the run-time error `cause`. */
    HUME_NO_MEMORY  /* For a string. */
} hume_status;

/* A string: UTF-8, with no terminator. One on a port lasts until the next step. */
typedef struct { const char *bytes; size_t length; } hume_text;

/* Each may be left null. Without the first two, the seed decides. */
typedef struct {
    /* Gives a position in `rules`, which are those of a `fair` box that fit, if several do. */
    unsigned (*choose)(void *context, int box, const int *rules, unsigned count);
    /* Gives the next 32 bits of a free variable. */
    uint32_t (*draw)(void *context, int variable);
    /* Told of each value that a box puts on a link marked `trace`. */
    void (*trace)(void *context, int link, const void *value);
    void *context;
} hume_hooks;

typedef struct { uint64_t sum, is_known; } hume_digest;
typedef struct { uint32_t words[624]; unsigned next; } hume_random;
typedef struct { struct hume_block *newest; size_t used, kept; int failed; } hume_heap;

#endif
