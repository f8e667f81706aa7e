/* What both machines share: the file that machine.py writes for them. */
#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t word;
/* `to`, `a`, `b` and `c` are cells. `number` masks a result, or is a place in the code, a size or a time. */
typedef struct { word op, to, a, b, c, sign, number; } instruction;

static FILE *image;
static instruction *code;
static struct {
    word instructions, cells, initial_values, tallies, units, entry, first_input, inputs, cases, cycle_limit;
} sizes;

static void *zeros(size_t size, size_t count)
{
    void *place = calloc(count + 1, size);
    if (!place) exit(2);
    return place;
}

static void *take(void *place, size_t size, size_t count)
{
    if (fread(place, size, count, image) != count) exit(2);
    return place;
}

/* Gives the cells' first values. */
static word *open_image(int argc, char **argv)
{
    if (argc != 2 || !(image = fopen(argv[1], "rb"))) exit(2);
    take(&sizes, sizeof sizes, 1);
    code = take(zeros(sizeof *code, sizes.instructions), sizeof *code, sizes.instructions);
    word *values = zeros(sizeof *values, sizes.cells);
    for (word left = sizes.initial_values, pair[2]; left; left--) {
        take(pair, sizeof *pair, 2);
        values[pair[0]] = pair[1];
    }
    return values;
}
