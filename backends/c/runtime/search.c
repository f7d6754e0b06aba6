/* Random runs of a Machine, in search of a bad step. `SearchProgram`, in compiler/_ir/machine.py,
   says what it prints. A run depends only on its number, so one that is found is simply run again.

   Each run has habits of its own, as in swarm testing: a deep state often needs some input to be
   left out, or kept up, for a long time. */

#include <stdio.h>
#include <time.h>

enum { HUME_RETRIES = 48, HUME_EARLY = 8, HUME_ALWAYS = 1 << 16 };

/* `odds`, out of HUME_ALWAYS, are those that a flag is set, or that a word changes. A narrow word
   avoids the values in `shunned`. */
typedef struct { uint64_t seed, shunned; unsigned style, odds; } hume_habit;

static hume_habit hume_habits[HUME_LEAVES + 1];
static hume_registers hume_states[2], hume_early[HUME_EARLY];
static hume_choices hume_chosen;
static uint64_t hume_state, hume_steps;

static inline unsigned hume_below(unsigned count)
{
    return (unsigned)((hume_splitmix(&hume_state) >> 32) * count >> 32);
}

static void hume_form_habits(void)
{
    static const unsigned flags[] = {0, 16, 1024, 8192, 32768, 32768, 57344, 64512, HUME_ALWAYS};
    static const unsigned changes[] = {0, 0, 64, 8192, HUME_ALWAYS, HUME_ALWAYS, HUME_ALWAYS};
    unsigned is_busy = hume_below(2), style = hume_below(2 * HUME_STYLES), is_lively = !hume_below(3);
    for (int i = 0; i < HUME_LEAVES; i++) {
        hume_habit *habit = hume_habits + i;
        char kind = hume_kinds[i];
        habit->seed = hume_splitmix(&hume_state);
        habit->shunned = hume_below(2) ? hume_splitmix(&hume_state) : 0;
        if (hume_below(2)) habit->shunned &= hume_splitmix(&hume_state);
        habit->style = style < HUME_STYLES ? style : hume_below(HUME_STYLES);
        if (kind == 'v' || kind == 'f') habit->odds = is_lively ? HUME_ALWAYS : changes[hume_below(7)];
        else if (is_busy && (kind == 'a' || kind == 's')) habit->odds = kind == 'a' ? HUME_ALWAYS : 0;
        else habit->odds = flags[hume_below(9)];
    }
}

/* Habits may be at odds with the assumptions, so later attempts break more and more of them. */
static void hume_choose_leaf(size_t i, unsigned attempt)
{
    const hume_leaf *leaf = hume_leaves + i;
    hume_habit *habit = hume_habits + i;
    char *base = (char *)&hume_chosen;
    int is_wild = attempt > 3 && hume_below(32) < attempt;
    if (hume_kinds[i] != 'v' && hume_kinds[i] != 'f') {
        base[leaf->offset] = hume_below(HUME_ALWAYS) < (is_wild ? HUME_ALWAYS / 2 : habit->odds);
        return;
    }
    int changes = is_wild || habit->odds == HUME_ALWAYS || hume_below(HUME_ALWAYS) < habit->odds;
    if (is_wild && !hume_below(4)) habit->style = attempt % HUME_STYLES;
    for (int tries = 0; tries < 64; tries++) {
        uint64_t seed = habit->seed = changes ? hume_splitmix(&hume_state) : habit->seed;
        hume_draw_leaf(leaf, base, habit->style, &seed);
        if (is_wild || !changes || leaf->width > 6 || !hume_is_live(leaf, base)) return;
        if (!(habit->shunned >> base[leaf->offset] & 1)) return;
    }
    habit->shunned = 0;
}

static void hume_choose_all(unsigned attempt)
{
    for (const hume_drawn *drawn = hume_drawns; drawn->leaves; drawn++) {
        size_t first = (size_t)(drawn->leaves - hume_leaves);
        for (unsigned more = 0; more < HUME_RETRIES; more++) {
            for (size_t i = 0; i < drawn->count; i++) hume_choose_leaf(first + i, attempt + more);
            if (!drawn->accepts || drawn->accepts(&hume_chosen)) break;
        }
    }
}

static void hume_show_choices(void)
{
    fputs("step", stdout);
    for (int i = 0; i < HUME_LEAVES; i++) {
        const char *at = (const char *)&hume_chosen + hume_leaves[i].offset;
        unsigned width = hume_leaves[i].width;
        printf(" %llx", width > 64 ? 0 : (unsigned long long)hume_load(at, width));
        for (unsigned limb = width > 64 ? hume_limbs(width) : 0; limb--;)
            printf("%08lx", (unsigned long)hume_load(at + 4 * limb, 32));
    }
    putchar('\n');
}

/* Whether a long run is back in a state of its first cycles, and so no better than a short one. */
static int hume_has_relapsed(uint64_t cycle, const hume_registers *state)
{
    if (cycle <= 32 && cycle % 4 == 0) hume_early[cycle / 4 - 1] = *state;
    return cycle > 256 && cycle % 5 == 0
        && !memcmp(state, hume_early + cycle % HUME_EARLY, sizeof *state);
}

/* Gives the cycle of the bad step, or 0. */
static uint64_t hume_try(uint64_t run, uint64_t length, int is_shown)
{
    hume_state = hume_splitmix(&run);
    /* New habits, now and then, fill a queue and then drain it. */
    unsigned phase = hume_below(3) ? 0 : 4u << hume_below(12), left = phase;
    hume_form_habits();
    hume_states[1] = hume_initial;
    for (uint64_t cycle = 1; cycle <= length; cycle++) {
        int outcome = HUME_HOPELESS;
        if (phase && !left--) {
            hume_form_habits();
            left = hume_below(2 * phase);
        }
        for (unsigned attempt = 0; outcome == HUME_HOPELESS; attempt++) {
            if (attempt == HUME_RETRIES) return 0;
            hume_choose_all(attempt);
            outcome = hume_next(hume_states + cycle % 2, &hume_chosen, hume_states + !(cycle % 2));
            hume_steps++;
        }
        if (is_shown) hume_show_choices();
        if (outcome == HUME_BAD) return cycle;
        if (!phase && hume_has_relapsed(cycle, hume_states + !(cycle % 2))) break;
    }
    return 0;
}

/* Each length, of those up to `longest`, gets an equal share of the steps. */
static uint64_t hume_try_next(uint64_t run, uint64_t longest)
{
    static const uint64_t lengths[] = {16, 256, 4096, 65536, UINT64_MAX};
    static uint64_t spent[5];
    uint64_t before = hume_steps++;
    int least = 0;
    for (int i = 1; i < 5; i++)
        if (spent[i] < spent[least]) least = i;
    uint64_t length = HUME_LEAVES && lengths[least] < longest ? lengths[least] : longest;
    uint64_t found = hume_try(run, length, 0);
    spent[least] += hume_steps - before;
    return found;
}

int main(int count, char **arguments)
{
    if (count != 4) return 2;
    uint64_t longest = strtoull(arguments[1], NULL, 10), effort = strtoull(arguments[2], NULL, 10);
    double seconds = atof(arguments[3]), due = 0.25;
    uint64_t run = 0, found = 0, looked = 0;
    while (!(found = hume_try_next(++run, longest))) {
        if (HUME_LEAVES && hume_steps - looked < 1024) continue;
        double now = (double)clock() / CLOCKS_PER_SEC;
        int is_over = !HUME_LEAVES || now >= seconds;
        looked = hume_steps;
        if (now < due && !is_over) continue;
        due = now + 0.25;
        printf("tried %llu %llu\n", (unsigned long long)run, (unsigned long long)hume_steps - run);
        fflush(stdout);
        if (is_over) return 0;
    }
    /* A cycle here costs far less than one of the replay, so look on for a shorter run. */
    uint64_t best = run, end = hume_steps + (effort < 4096 * found ? effort : 4096 * found);
    while (HUME_LEAVES && found > 1 && hume_steps < end) {
        uint64_t shorter = hume_try_next(++run, found - 1);
        if (shorter) best = run, found = shorter;
    }
    hume_try(best, found, 1);
    return 0;
}
