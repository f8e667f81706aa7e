/* The fixed part of a cycle model. The design's part follows it, and defines run_case(). */
#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t word;
typedef struct { word *words; word address_mask; } bank;
typedef struct { word runs, cycles, least_cycles, most_cycles, least_trips, most_trips; } tally;

/* The paths of a fork run one after another here, so `now` never goes back and `overlap` corrects it. */
static word now = 1, overlap, deadline;
static FILE *inputs;

#define ELAPSED (now - overlap)
#define SIGNED(value, spare) ((word)((int64_t)((word)(value) << (spare)) >> (spare)))

static void fail(const char *kind, int number, const char *detail)
{
    printf("%s %d %s\n", kind, number, detail);
    exit(1);
}

static inline void count(tally *entry, word start, word trips)
{
    word cycles = ELAPSED - start;
    if (!entry->runs || cycles < entry->least_cycles) entry->least_cycles = cycles;
    if (!entry->runs || trips < entry->least_trips) entry->least_trips = trips;
    if (cycles > entry->most_cycles) entry->most_cycles = cycles;
    if (trips > entry->most_trips) entry->most_trips = trips;
    entry->runs++;
    entry->cycles += cycles;
}

/* Accesses come here in program order, each with the cycle in which the hardware makes it. */
typedef struct { word read, written; } history;

static inline void check_load(history *element, word time, int claim)
{
    if (element->written >= time) fail("claim", claim, "RAW");
    if (time > element->read) element->read = time;
}

static inline void check_store(history *element, word time, int claim)
{
    if (element->written >= time) fail("claim", claim, "WAW");
    if (element->read > time) fail("claim", claim, "WAR");
    element->written = time;
}

static void take(word *words, size_t length)
{
    if (fread(words, sizeof(word), length, inputs) != length) fail("input", 0, "short");
}

static void run_case(void);
static tally tallies[TALLIES];

int main(int argc, char **argv)
{
    word header[2];
    if (argc != 2 || !(inputs = fopen(argv[1], "rb"))) fail("input", 0, "missing");
    take(header, 2);
    for (word number = 0; number < header[0]; number++) {
        word start = ELAPSED;
        deadline = now + header[1];
        run_case();
        printf("case %" PRIu64 "\n", ELAPSED - start - 1);
    }
    for (tally *entry = tallies; entry < tallies + TALLIES; entry++)
        printf("tally %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", entry->runs,
               entry->cycles, entry->least_cycles, entry->most_cycles, entry->least_trips, entry->most_trips);
    return 0;
}
