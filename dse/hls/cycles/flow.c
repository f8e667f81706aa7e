/*
 * Runs a cycle model with a mark on every bit that a secret could change, and stops where one decides a jump.
 * machine.py puts image.c and the instructions' numbers before this text.
 *
 * A run speaks for every secret, but mostly for its own public inputs alone. So a second round opens the gates that
 * other public inputs might: an arm of a select or a branch, a store's enable, a bit of a mask, an address.
 */
#define ALL (~(word)0)

/*
 * What a value's public bits may vary with: nothing; comparisons that the cases take both ways; the inputs themselves; a
 * comparison of inputs that the cases take one way only. The last is known in the second round.
 */
enum { FIXED, SAMPLED, VARIES, RARE };
/*
 * Code that no case reaches runs on values that it may never meet, and need not end. So one supposed run is cut off, and
 * a branch that has been supposed for long is from then on only at its 2^n-th visits.
 */
enum { SUPPOSED_TRIPS = 1 << 16, SUPPOSED_TRIPS_IN_ALL = 1 << 18 };

/* Past the cases that are asked for, no further one is begun after these instructions, which take some seconds. */
#define ENOUGH_STEPS 1000000000

/* `decided` is the instruction that made a decision of a secret, plus 1. For an address, `bank` is the one that made it. */
typedef struct { word value, secret; uint32_t kind, decided, bank, saved_in; char is_public, holds_no_secret; } slot;
typedef struct { word cell; slot was; } saved;
/* For an instruction's two gates, the bits that were ever let through; and the first case to meet one shut, plus 1. */
typedef struct { word opened[2], first_case, visits, supposed_trips; } gates;

static slot *cell;
static gates *gate;
static word current_case, second_round, steps;
/* An input has reached a jump, a check or a store's address. Until one does, a run stands for every input. */
static uint32_t varied;
static struct { int inside, branched_on_secret; } blackbox;
/* The supposed run under way, if any, and what it has overwritten. */
static uint32_t supposing, suppositions;
static word trips_left, trail_length, trail_room;
static saved *trail;

static inline uint32_t most(uint32_t a, uint32_t b) { return a > b ? a : b; }

static void save(word to)
{
    if (trail_length == trail_room && !(trail = realloc(trail, (trail_room = 2 * trail_room + 1024) * sizeof *trail)))
        exit(2);
    trail[trail_length++] = (saved){to, cell[to]};
    cell[to].saved_in = supposing;
}

static inline void put(word to, word value, word secret, uint32_t kind, uint32_t decided)
{
    slot *target = cell + to;
    if (supposing && target->saved_in != supposing) save(to);
    target->value = value;
    target->secret = target->is_public ? 0 : secret;
    /* A decision that is declared public counts as taken both ways, as it does when a secret makes it. */
    target->kind = target->is_public && kind == RARE ? SAMPLED : kind;
    target->decided = target->secret ? decided : 0;
}

static void mark(word to, word secret, uint32_t kind, uint32_t decided)
{
    const slot *was = cell + to;
    put(to, was->value, was->secret | secret, most(was->kind, kind), most(was->decided, decided));
}

/* The bits that a gate lets through, where `open` are those that its control opens now. */
static inline word through(const instruction *at, int side, word open, uint32_t control)
{
    gates *own = gate + (at - code);
    if (second_round) return control == RARE ? ALL : control ? open | ~own->opened[side] : open;
    own->opened[side] |= open;
    if (control && ~open && !own->first_case) own->first_case = current_case + 1;
    return open;
}

static inline word chosen(const instruction *at, const slot *condition, const slot *then, const slot *otherwise)
{
    const word taken = condition->value ? ALL : 0;
    const word first = through(at, 0, taken, condition->kind), second = through(at, 1, ~taken, condition->kind);
    if (condition->secret) return then->secret | otherwise->secret | (then->value ^ otherwise->value);
    return (then->secret & first) | (otherwise->secret & second);
}

static inline uint32_t compared(const instruction *at, int holds, uint32_t kind, word secret)
{
    if (kind < VARIES || secret) return kind ? SAMPLED : FIXED;
    through(at, holds, ALL, kind);
    return through(at, !holds, 0, kind) ? RARE : SAMPLED;
}

static void run(const instruction *at, const instruction *end);

/* Runs the arm that is not taken and undoes it, then runs the one that is. The marks of both remain. */
static void run_both(gates *own, const instruction *taken, const instruction *supposed, const instruction *join)
{
    const uint32_t outer = supposing;
    const word start = trail_length, was_inside = blackbox.inside;
    if (!outer) trips_left = SUPPOSED_TRIPS;
    const word trips_before = trips_left;
    supposing = ++suppositions;
    run(supposed, join);
    own->supposed_trips += 1 + trips_before - trips_left;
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
    for (word at = 0; at < count; at++) mark(left[at].cell, left[at].was.secret, left[at].was.kind, left[at].was.decided);
    free(left);
}

static const instruction *jump_unless(const instruction *at, const slot *condition)
{
    const int holds = condition->value != 0;
    const instruction *const ways[] = {code + at->number, at + 1};
    varied |= condition->kind;
    if (condition->secret && blackbox.inside) {
        blackbox.branched_on_secret = 1;
    } else if (condition->secret) {
        printf("leak %td %" PRIu64 " %" PRIu64, at - code, current_case, second_round);
        printf(" %" PRId64 "\n", (int64_t)condition->decided - 1);
        exit(1);
    }
    through(at, holds, ALL, condition->kind);
    /* A loop's own test is not supposed to go on: that would only run past its arrays. */
    const int leaves = !holds && at->number == at->to && gate[at - code].opened[1];
    if (!through(at, !holds, 0, condition->kind) || leaves) return ways[holds];
    gates *own = gate + (at - code);
    const word visits = ++own->visits;
    if (own->supposed_trips > SUPPOSED_TRIPS_IN_ALL && visits & (visits - 1)) return ways[holds];
    run_both(own, ways[holds], ways[!holds], code + at->to);
    return code + at->to;
}

/* One lane of the bank that an address lies in. */
typedef struct { word first, stride, end; } column;

static inline column column_of(const slot *address, word lane)
{
    const instruction *made = code + address->bank;
    const word first = cell[made->b].value + lane;
    return (column){first, made->number, first + (cell[made->c].value + 1) * made->number};
}

/* Where inputs choose the address, any element may be the one. A column's first cell remembers that it is clean. */
static word loaded(const slot *address, word lane, word live)
{
    word secret = address->secret ? ALL : cell[address->value + lane].secret;
    if (!second_round || address->kind < VARIES) return secret;
    const column all = column_of(address, lane);
    if (cell[all.first].holds_no_secret) return secret;
    for (word at = all.first; at < all.end && live & ~secret; at += all.stride) secret |= cell[at].secret;
    cell[all.first].holds_no_secret = !secret && !supposing;
    return secret;
}

static void store(const instruction *at, const slot *address, const slot *enable, const slot *value)
{
    const word to = address->value + at->number;
    const slot *kept = enable->value ? value : cell + to;
    const uint32_t kind = most(most(address->kind, enable->kind), kept->kind);
    const uint32_t decided = most(most(address->decided, enable->decided), most(value->decided, kept->decided));
    const int may_store = enable->secret || through(at, 0, enable->value ? ALL : 0, enable->kind);
    const word elsewhere = address->secret ? ALL : address->kind == RARE ? value->secret : 0;
    const column all = column_of(address, at->number);
    varied |= address->kind;
    put(to, kept->value, chosen(at, enable, value, cell + to), kind, decided);
    for (word each = all.first; may_store && elsewhere && each < all.end; each += all.stride)
        mark(each, elsewhere, kind, decided);
    if (cell[to].secret || elsewhere) cell[all.first].holds_no_secret = 0;
}

static void run(const instruction *at, const instruction *end)
{
    while (at != end) {
        steps++;
        const slot *const a = cell + at->a, *const b = cell + at->b, *const c = cell + at->c;
        const word x = a->value, y = b->value, either = a->secret | b->secret;
        const uint32_t here = (uint32_t)(at - code) + 1;
        uint32_t kind = most(a->kind, b->kind), decided = most(a->decided, b->decided);
        word value, secret;
        switch (at->op) {
        case COPY: value = x, secret = a->secret; break;
        case ADD: value = x + y, secret = either | -either; break;
        case SUB: value = x - y, secret = either | -either; break;
        case MUL: value = x * y, secret = either | -either; break;
        case DIV: value = y ? x / y : 0, secret = either ? ALL : 0; break;
        case REM: value = y ? x % y : 0, secret = either ? ALL : 0; break;
        case XOR: value = x ^ y, secret = either; break;
        case AND:
            value = x & y;
            secret = (a->secret & through(at, 0, y | b->secret | ~at->number, b->kind))
                | (b->secret & through(at, 1, x | a->secret | ~at->number, a->kind));
            break;
        case OR:
            value = x | y;
            secret = (a->secret & through(at, 0, ~y | b->secret | ~at->number, b->kind))
                | (b->secret & through(at, 1, ~x | a->secret | ~at->number, a->kind));
            break;
        case EQ: case LT: case LT_SIGNED:
            value = at->op == EQ ? x == y : at->op == LT ? x < y : (int64_t)x < (int64_t)y;
            secret = either != 0;
            kind = compared(at, (int)value, kind, secret), decided = here;
            break;
        case SHL: value = x << y, secret = a->secret << y; break;
        case SHR: value = x >> y, secret = a->secret >> y; break;
        case SHR_SIGNED: value = (word)((int64_t)x >> y), secret = (word)((int64_t)a->secret >> y); break;
        case ROTATE: value = x << y | x >> (-y & 63), secret = a->secret << y | a->secret >> (-y & 63); break;
        case SELECT:
            value = x ? y : c->value, secret = chosen(at, a, b, c);
            kind = most(a->kind, (x ? b : c)->kind);
            decided = a->secret && !a->decided ? here : most(decided, c->decided);
            break;
        case LOAD:
            value = cell[x + y].value, secret = loaded(a, y, at->number);
            kind = most(a->kind, cell[x + y].kind), decided = most(a->decided, cell[x + y].decided);
            break;
        case ADDRESS:
            put(at->to, y + (x & c->value) * at->number, a->secret & c->value, a->kind, a->decided);
            cell[at->to].bank = (uint32_t)(at - code);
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
            put(at->to, (word)(at + 1 - code), 0, FIXED, 0);
            at = code + at->number;
            continue;
        case RETURN: at = code + x; continue;
        case BLACKBOX: /* Its model's branches take no time, but they decide its outputs. */
            blackbox.inside = at++->number != 0;
            blackbox.branched_on_secret = 0;
            continue;
        case BLACKBOX_OUTPUT:
            for (word each = 0; blackbox.branched_on_secret && each < (y + 1) * at->number; each++)
                mark(x + each, ALL, VARIES, 0), cell[x + each].holds_no_secret = 0;
            at++;
            continue;
        case CHECK_LOAD: case CHECK_STORE: case CHECK_PROMISE: varied |= kind; at++; continue;
        case STOP: return;
        default: at++; continue;
        }
        put(at->to, ((value & at->number) ^ at->sign) - at->sign, ((secret & at->number) ^ at->sign) - at->sign, kind, decided);
        at++;
    }
}

int main(int argc, char **argv)
{
    word *first_values = open_image(argc, argv), least_cases, public_count;
    word *inputs = take(zeros(sizeof(word), sizes.cases * sizes.inputs), sizeof(word), sizes.cases * sizes.inputs);
    word *secrets = take(zeros(sizeof(word), sizes.cases * sizes.inputs), sizeof(word), sizes.cases * sizes.inputs);
    /* The inputs that say what the others mean, and so which are secret. No other value of them is supposed. */
    word *settled = take(zeros(sizeof(word), sizes.inputs), sizeof(word), sizes.inputs);
    for (word at = 0; at < sizes.inputs; at++) varied |= settled[at] != 0;
    take(&least_cases, sizeof least_cases, 1);
    take(&public_count, sizeof public_count, 1);
    word *public_cells = take(zeros(sizeof(word), public_count), sizeof(word), public_count);
    word lasting_count;
    take(&lasting_count, sizeof lasting_count, 1);
    word *lasting_cells = take(zeros(sizeof(word), lasting_count), sizeof(word), lasting_count);
    char *is_kept = zeros(1, sizes.cells);
    char *met_shut_gate = zeros(1, sizes.cases);
    cell = zeros(sizeof *cell, sizes.cells);
    gate = zeros(sizeof *gate, sizes.instructions);
    for (; second_round < 2; second_round++) {
        for (current_case = 0; current_case < sizes.cases; current_case++) {
            if (second_round && current_case && !met_shut_gate[current_case]) continue;
            for (word at = 0; at < sizes.cells; at++)
                if (!is_kept[at]) cell[at] = (slot){first_values[at]};
            /* A global carries its secrets into the next call. */
            for (word at = 0; at < lasting_count; at++) is_kept[lasting_cells[at]] = 1;
            for (word at = 0; at < public_count; at++) cell[public_cells[at]].is_public = 1;
            for (word at = 0, own = current_case * sizes.inputs; at < sizes.inputs; at++, own++)
                put(sizes.first_input + at, inputs[own], secrets[own], settled[at] ? FIXED : VARIES, 0);
            run(code + sizes.entry, NULL);
            if (!varied && !lasting_count) return puts("steady") < 0 ? 2 : 0;
            if (!second_round && current_case + 1 >= least_cases && steps > ENOUGH_STEPS) sizes.cases = current_case + 1;
        }
        for (gates *each = gate; each < gate + sizes.instructions; each++)
            if (each->first_case && ~(each->opened[0] & each->opened[1])) met_shut_gate[each->first_case - 1] = 1;
    }
    printf("followed %" PRIu64 "\n", sizes.cases);
    return 0;
}
