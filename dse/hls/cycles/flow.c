/*
 * Runs a cycle model with a mark on every bit that a secret could change, and stops where one decides a jump.
 * machine.py puts image.c and the instructions' numbers before this text.
 *
 * A run speaks for every secret, but mostly for its own public inputs alone. So a second round opens each gate that a public
 * input controls and that no case opened: an arm of a select or a branch, a store's enable, a bit of a mask.
 */
#define ALL (~(word)0)

/* A value's cause: no input, some input, or from COMPARED on the instruction that made a decision of a secret. */
enum { FIXED, VARIES, COMPARED };
/* How far code that no case reaches is followed. It runs on values that it may never meet, and need not end. */
enum { SUPPOSED_TRIPS = 1 << 16 };

typedef struct { word value, secret; uint32_t cause, is_public, saved_in; } slot;
typedef struct { word cell; slot was; } saved;
/* For an instruction's two gates, the bits that were ever let through; and the first case to meet one shut, plus 1. */
typedef struct { word opened[2], first_case, visits; } gates;

static slot *cell;
static gates *gate;
static word current_case, second_round;
/* An input has reached a jump, a check or a store's address. Until one does, a run stands for every input. */
static uint32_t varied;
static struct { int inside, branched_on_secret; } blackbox;
/* The supposed run under way, if any, and what it has overwritten. */
static uint32_t supposing, suppositions;
static word trips_left, trail_length, trail_room;
static saved *trail;

static inline uint32_t latest(uint32_t a, uint32_t b) { return a > b ? a : b; }

static void save(word to)
{
    if (trail_length == trail_room && !(trail = realloc(trail, (trail_room = 2 * trail_room + 1024) * sizeof *trail)))
        exit(2);
    trail[trail_length++] = (saved){to, cell[to]};
    cell[to].saved_in = supposing;
}

static inline void put(word to, word value, word secret, uint32_t cause)
{
    slot *target = cell + to;
    if (supposing && target->saved_in != supposing) save(to);
    target->value = value;
    target->secret = target->is_public ? 0 : secret;
    target->cause = target->secret ? latest(cause, VARIES) : cause != FIXED;
}

static void mark(word to, word secret, uint32_t cause)
{
    put(to, cell[to].value, cell[to].secret | secret, latest(cell[to].cause, cause));
}

/* The bits that a gate lets through, where `open` are those that the value of `control` opens now. */
static inline word through(const instruction *at, int side, word open, const slot *control)
{
    gates *own = gate + (at - code);
    if (second_round) return control->cause ? open | ~own->opened[side] : open;
    own->opened[side] |= open;
    if (control->cause && ~open && !own->first_case) own->first_case = current_case + 1;
    return open;
}

static inline word chosen(const instruction *at, const slot *condition, const slot *then, const slot *otherwise)
{
    const word taken = condition->value ? ALL : 0;
    const word first = through(at, 0, taken, condition), second = through(at, 1, ~taken, condition);
    if (condition->secret) return then->secret | otherwise->secret | (then->value ^ otherwise->value);
    return (then->secret & first) | (otherwise->secret & second);
}

static void run(const instruction *at, const instruction *end);

/* Runs the arm that is not taken and undoes it, then runs the one that is. The marks of both remain. */
static void run_both(const instruction *taken, const instruction *supposed, const instruction *join)
{
    const uint32_t outer = supposing;
    const word start = trail_length, was_inside = blackbox.inside;
    if (!outer) trips_left = SUPPOSED_TRIPS;
    supposing = ++suppositions;
    run(supposed, join);
    supposing = outer;
    blackbox.inside = was_inside;
    const word count = trail_length - start;
    saved *left = zeros(sizeof *left, count);
    for (word at = 0; at < count; at++) {
        const saved *entry = trail + start + at;
        left[at] = (saved){entry->cell, cell[entry->cell]};
        cell[entry->cell] = entry->was;
    }
    trail_length = start;
    run(taken, join);
    for (word at = 0; at < count; at++) mark(left[at].cell, left[at].was.secret, left[at].was.cause);
    free(left);
}

static const instruction *jump_unless(const instruction *at, const slot *condition)
{
    const int holds = condition->value != 0;
    const instruction *const ways[] = {code + at->number, at + 1};
    varied |= condition->cause;
    if (condition->secret && blackbox.inside) {
        blackbox.branched_on_secret = 1;
    } else if (condition->secret) {
        printf("leak %td %" PRIu64 " %" PRIu64, at - code, current_case, second_round);
        printf(" %" PRId64 "\n", (int64_t)condition->cause - COMPARED);
        exit(1);
    }
    through(at, holds, ALL, condition);
    if (!through(at, !holds, 0, condition)) return ways[holds];
    /* At the 1st visit, the 2nd, the 4th and so on, since the branch may stand in a long loop. */
    const word visits = ++gate[at - code].visits;
    if (visits & (visits - 1)) return ways[holds];
    run_both(ways[holds], ways[!holds], code + at->to);
    return code + at->to;
}

static void store(const instruction *at, const slot *address, const slot *enable, const slot *value)
{
    const word to = address->value + at->number;
    const uint32_t cause = latest(latest(address->cause, enable->cause), enable->value ? value->cause : cell[to].cause);
    const word secret = chosen(at, enable, value, cell + to);
    varied |= address->cause;
    put(to, enable->value ? value->value : cell[to].value, secret, cause);
    if (address->secret && (enable->value || enable->secret)) {
        const instruction *addressing = code + address->secret - 1;
        for (word row = 0; row <= cell[addressing->c].value; row++)
            mark(cell[addressing->b].value + row * addressing->number + at->number, ALL, cause);
    }
}

static void run(const instruction *at, const instruction *end)
{
    while (at != end) {
        const slot *const a = cell + at->a, *const b = cell + at->b, *const c = cell + at->c;
        const word x = a->value, y = b->value, either = a->secret | b->secret;
        const uint32_t here = (uint32_t)(at - code) + COMPARED;
        uint32_t cause = latest(a->cause, b->cause);
        word value, secret;
        switch (at->op) {
        case COPY: value = x, secret = a->secret, cause = a->cause; break;
        case ADD: value = x + y, secret = either | -either; break;
        case SUB: value = x - y, secret = either | -either; break;
        case MUL: value = x * y, secret = either | -either; break;
        case DIV: value = y ? x / y : 0, secret = either ? ALL : 0; break;
        case REM: value = y ? x % y : 0, secret = either ? ALL : 0; break;
        case XOR: value = x ^ y, secret = either; break;
        case AND:
            value = x & y;
            secret = (a->secret & through(at, 0, y | b->secret | ~at->number, b))
                | (b->secret & through(at, 1, x | a->secret | ~at->number, a));
            break;
        case OR:
            value = x | y;
            secret = (a->secret & through(at, 0, ~y | b->secret | ~at->number, b))
                | (b->secret & through(at, 1, ~x | a->secret | ~at->number, a));
            break;
        case EQ: case LT: case LT_SIGNED:
            value = at->op == EQ ? x == y : at->op == LT ? x < y : (int64_t)x < (int64_t)y;
            secret = either != 0;
            cause = secret ? here : cause;
            break;
        case SHL: value = x << y, secret = a->secret << y; break;
        case SHR: value = x >> y, secret = a->secret >> y; break;
        case SHR_SIGNED: value = (word)((int64_t)x >> y), secret = (word)((int64_t)a->secret >> y); break;
        case ROTATE: value = x << y | x >> (-y & 63), secret = a->secret << y | a->secret >> (-y & 63); break;
        case SELECT:
            value = x ? y : c->value, secret = chosen(at, a, b, c);
            cause = a->secret && a->cause < COMPARED ? here : latest(a->cause, x ? b->cause : c->cause);
            break;
        case LOAD:
            value = cell[x + y].value, secret = a->secret ? ALL : cell[x + y].secret;
            cause = latest(a->cause, cell[x + y].cause);
            break;
        case ADDRESS: /* A secret address is marked with the place of this instruction, which knows the bank. */
            put(at->to, y + (x & c->value) * at->number, a->secret & c->value ? at - code + 1 : 0, a->cause);
            at++;
            continue;
        case STORE: store(at++, a, b, c); continue;
        case JUMP_UNLESS:
            at = jump_unless(at, a);
            if (supposing && !trips_left) return;
            continue;
        case REPEAT:
            if (supposing && (!trips_left || !--trips_left)) return;
            /* Falls through. */
        case JUMP: at = code + at->number; continue;
        case CALL:
            put(at->to, (word)(at + 1 - code), 0, FIXED);
            at = code + at->number;
            continue;
        case RETURN: at = code + x; continue;
        case BLACKBOX: /* Its model's branches take no time, but they decide its outputs. */
            blackbox.inside = at++->number != 0;
            blackbox.branched_on_secret = 0;
            continue;
        case BLACKBOX_OUTPUT:
            for (word each = 0; blackbox.branched_on_secret && each < (y + 1) * at->number; each++)
                mark(x + each, ALL, VARIES);
            at++;
            continue;
        case CHECK_LOAD: case CHECK_STORE: case CHECK_PROMISE: varied |= cause; at++; continue;
        case STOP: return;
        default: at++; continue;
        }
        put(at->to, ((value & at->number) ^ at->sign) - at->sign, ((secret & at->number) ^ at->sign) - at->sign, cause);
        at++;
    }
}

int main(int argc, char **argv)
{
    word *first_values = open_image(argc, argv), public_count;
    word *inputs = take(zeros(sizeof(word), sizes.cases * sizes.inputs), sizeof(word), sizes.cases * sizes.inputs);
    word *secrets = take(zeros(sizeof(word), sizes.inputs), sizeof(word), sizes.inputs);
    take(&public_count, sizeof public_count, 1);
    word *public_cells = take(zeros(sizeof(word), public_count), sizeof(word), public_count);
    char *met_shut_gate = zeros(1, sizes.cases);
    cell = zeros(sizeof *cell, sizes.cells);
    gate = zeros(sizeof *gate, sizes.instructions);
    for (; second_round < 2; second_round++) {
        for (current_case = 0; current_case < sizes.cases; current_case++) {
            if (second_round && !met_shut_gate[current_case]) continue;
            for (word at = 0; at < sizes.cells; at++) cell[at] = (slot){first_values[at]};
            for (word at = 0; at < public_count; at++) cell[public_cells[at]].is_public = 1;
            for (word at = 0; at < sizes.inputs; at++)
                put(sizes.first_input + at, inputs[current_case * sizes.inputs + at], secrets[at], VARIES);
            run(code + sizes.entry, NULL);
            if (!varied) return puts("steady") < 0 ? 2 : 0;
        }
        for (gates *each = gate; each < gate + sizes.instructions; each++)
            if (each->first_case && ~(each->opened[0] & each->opened[1])) met_shut_gate[each->first_case - 1] = 1;
    }
    return 0;
}
