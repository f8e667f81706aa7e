/* Counts a cycle model's cycles, and checks its promises. machine.py puts image.c and HANDLERS before this text. */
typedef struct { word runs, cycles, least_cycles, most_cycles, least_trips, most_trips; } tally;

static void refuse(const char *kind, word number, const char *detail)
{
    printf("%s %" PRIu64 " %s\n", kind, number, detail);
    exit(1);
}

static void count(tally *entry, word cycles, word trips)
{
    if (!entry->runs || cycles < entry->least_cycles) entry->least_cycles = cycles;
    if (!entry->runs || trips < entry->least_trips) entry->least_trips = trips;
    if (cycles > entry->most_cycles) entry->most_cycles = cycles;
    if (trips > entry->most_trips) entry->most_trips = trips;
    entry->runs++;
    entry->cycles += cycles;
}

/* Accesses come here in program order, each with the cycle in which the hardware makes it. An element's
   history is two cells: when it was last read, and when written. */
static inline void check(word *history, int stores, word time, word claim)
{
    if (history[1] >= time) refuse("broken", claim, stores ? "WAW" : "RAW");
    if (stores && history[0] > time) refuse("broken", claim, "WAR");
    if (time > history[stores]) history[stores] = time;
}

/* The timeline, of the first case alone. Past MOST_STRETCHES it is cut, but the busy cycles are still counted. */
enum { MOST_STRETCHES = 5000 };
static struct { int is_on, is_working, is_named, in_blackbox; word unit, label, start, stretches, cut, *busy, *end; } timeline;

static void end_stretch(word time)
{
    if (time <= timeline.start) return;
    timeline.busy[timeline.unit] += time - timeline.start;
    if (timeline.stretches++ < MOST_STRETCHES)
        printf("work %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", timeline.unit, timeline.start, time, timeline.label);
    else if (timeline.start < timeline.cut)
        timeline.cut = timeline.start;
    timeline.start = timeline.end[timeline.unit] = time;
}

/* A call's first job takes in the cycles before it. */
static void name_work(word label, word time)
{
    if (!timeline.is_working || timeline.in_blackbox) return;
    if (timeline.is_named && label != timeline.label) end_stretch(time);
    timeline.label = label;
    timeline.is_named = 1;
}

#define TIME (cell[NOW] - cell[OVERLAP] - 1)
#define TO cell[at->to]
#define A cell[at->a]
#define B cell[at->b]
#define C cell[at->c]
/* Each instruction jumps to the next itself, which a processor foresees far better than one shared switch. */
#define GO(place) do { at = (place); goto *(void *)(uintptr_t)at->op; } while (0)
#define NEXT GO(at + 1)
#define MASKED(name, value) \
    name: TO = (word)(value) & at->number; NEXT; \
    name##_EXTENDED: TO = (((word)(value) & at->number) ^ at->sign) - at->sign; NEXT

/* With no cells, it only turns each of the `entry` instructions' numbers into the address of its handler. */
static __attribute__((noinline)) void run(instruction *code, word entry, word *restrict cell, tally *tallies, word deadline)
{
    static const void *const handlers[][2] = {HANDLERS};
    const instruction *at;
    if (!cell) {
        for (instruction *each = code; each < code + entry; each++)
            each->op = (word)(uintptr_t)handlers[each->op][each->sign != 0];
        return;
    }
    GO(code + entry);
    MASKED(COPY, A);
    MASKED(ADD, A + B);
    MASKED(SUB, A - B);
    MASKED(MUL, A * B);
    MASKED(DIV, B ? A / B : 0);
    MASKED(REM, B ? A % B : 0);
    MASKED(AND, A & B);
    MASKED(OR, A | B);
    MASKED(XOR, A ^ B);
    MASKED(EQ, A == B);
    MASKED(LT, A < B);
    MASKED(LT_SIGNED, (int64_t)A < (int64_t)B);
    MASKED(SHL, A << B);
    MASKED(SHR, A >> B);
    MASKED(SHR_SIGNED, (int64_t)A >> B);
    MASKED(ROTATE, A << B | A >> (-B & 63));
    MASKED(SELECT, A ? B : C);
    MASKED(LOAD, cell[A + B]);
ADDRESS: TO = B + (A & C) * at->number; NEXT;
STORE: if (B) cell[A + at->number] = C; NEXT;
JUMP: GO(code + at->number);
JUMP_UNLESS: if (A) NEXT; GO(code + at->number);
REPEAT: TO++; cell[NOW] += A; GO(code + at->number);
CALL: TO = (word)(at + 1 - code); GO(code + at->number);
RETURN: GO(code + A);
TALLY: count(tallies + at->number, cell[NOW] - cell[OVERLAP] - A, B); NEXT;
CHECK_LOAD: if (B) check(cell + A, 0, cell[NOW] + at->number, C); NEXT;
CHECK_STORE: if (B) check(cell + A, 1, cell[NOW] + at->number, C); NEXT;
CHECK_PROMISE: if (!A) refuse("broken", at->number, "exit"); NEXT;
CHECK_LIMIT: if (cell[NOW] > deadline) refuse("limit", 0, ""); NEXT;
BLACKBOX: timeline.in_blackbox = at->number != 0; NEXT;
BLACKBOX_OUTPUT: NEXT;
BEGIN_WORK:
    timeline.is_working = timeline.is_on, timeline.is_named = 0;
    timeline.unit = at->number, timeline.label = A, timeline.start = TIME;
    NEXT;
NAME_WORK: if (B && A < C) name_work(cell[at->number + A], TIME); NEXT;
END_WORK:
    if (timeline.is_working) end_stretch(TIME);
    timeline.is_working = 0;
    NEXT;
STOP: return;
}

int main(int argc, char **argv)
{
    word *cell = open_image(argc, argv);
    tally *tallies = zeros(sizeof *tallies, sizes.tallies);
    run(code, sizes.instructions, NULL, NULL, 0);
    timeline.busy = zeros(sizeof(word), sizes.units);
    timeline.end = zeros(sizeof(word), sizes.units);
    timeline.cut = UINT64_MAX;
    for (word left = sizes.cases; left; left--) {
        timeline.is_on = left == sizes.cases;
        const word start = cell[NOW] - cell[OVERLAP];
        take(cell + sizes.first_input, sizeof *cell, sizes.inputs);
        run(code, sizes.entry, cell, tallies, cell[NOW] + sizes.cycle_limit);
        printf("case %" PRIu64 "\n", cell[NOW] - cell[OVERLAP] - start - 1);
    }
    for (word unit = 0; unit < sizes.units; unit++)
        printf("busy %" PRIu64 " %" PRIu64 "\n", timeline.busy[unit], timeline.end[unit]);
    printf("cut %" PRIu64 "\n", timeline.cut);
    for (const tally *entry = tallies; entry < tallies + sizes.tallies; entry++)
        printf("tally %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", entry->runs,
               entry->cycles, entry->least_cycles, entry->most_cycles, entry->least_trips, entry->most_trips);
    return 0;
}
