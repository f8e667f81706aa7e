/* Counts the marked functions' calls, and the bytes of their callers that each call needs and changes.
 *
 * Usage: tracer FUNCTIONS. It prints a line for each: all calls, outermost calls, bytes in, bytes out.
 *
 * The operation is compiled with -fsanitize=thread, which calls a hook at every load and store. The hooks
 * are defined here, in place of that sanitizer's library.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "marks.h"

enum { STACK_BYTES = 1 << 26 };

static struct tally { unsigned long long calls, outermost, bytes_in, bytes_out; } *tallies, *current;
static uintptr_t stack_top, callers_stack;
/* For each byte: twice the number of the last call that touched it, plus 1 if that call wrote it. */
static uint64_t *stack_stamps, *argument_stamps, call_stamp;

int pqc_dse_trace_enter(int function, void *stack, size_t bytes_in, size_t bytes_out)
{
    tallies[function].calls++;
    if (current) return 0;
    current = &tallies[function];
    current->outermost++;
    current->bytes_in += bytes_in;
    current->bytes_out += bytes_out;
    callers_stack = (uintptr_t)stack;
    call_stamp += 2;
    return 1;
}

void pqc_dse_trace_leave(int *is_outermost)
{
    if (*is_outermost) current = NULL;
}

/* NULL for what the hardware would hold itself: its locals, and its tables. */
static uint64_t *stamp_of(uintptr_t address)
{
    uintptr_t in_arguments = address - (uintptr_t)pqc_dse_marked.arguments;
    if (in_arguments < pqc_dse_marked.argument_bytes) return &argument_stamps[in_arguments];
    if (address < callers_stack || address > stack_top) return NULL;
    if (stack_top - address >= STACK_BYTES) abort();
    return &stack_stamps[stack_top - address];
}

static void touch(const void *address, size_t size, int is_write)
{
    for (size_t at = 0; current && at < size; at++) {
        uint64_t *stamp = stamp_of((uintptr_t)address + at);
        if (!stamp) return;
        if (*stamp >= call_stamp + is_write) continue;
        *stamp = call_stamp + is_write;
        *(is_write ? &current->bytes_out : &current->bytes_in) += 1;
    }
}

#define HOOKS(size)                                                     \
    void __tsan_read##size(void *at) { touch(at, size, 0); }           \
    void __tsan_write##size(void *at) { touch(at, size, 1); }          \
    void __tsan_unaligned_read##size(void *at) { touch(at, size, 0); } \
    void __tsan_unaligned_write##size(void *at) { touch(at, size, 1); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

void __tsan_read_range(void *at, size_t size) { touch(at, size, 0); }
void __tsan_write_range(void *at, size_t size) { touch(at, size, 1); }
void __tsan_init(void) {}
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}

void *__tsan_memmove(void *to, const void *from, size_t size)
{
    touch(from, size, 0);
    touch(to, size, 1);
    return memmove(to, from, size);
}

void *__tsan_memcpy(void *to, const void *from, size_t size) { return __tsan_memmove(to, from, size); }

void *__tsan_memset(void *to, int value, size_t size)
{
    touch(to, size, 1);
    return memset(to, value, size);
}

int main(int argc, char **argv)
{
    int functions = argc > 1 ? atoi(argv[1]) : 0;
    tallies = calloc(functions, sizeof *tallies);
    stack_stamps = calloc(STACK_BYTES, sizeof *stack_stamps);
    argument_stamps = calloc(pqc_dse_marked.argument_bytes, sizeof *argument_stamps);
    if (!tallies || !stack_stamps || !argument_stamps) return 1;
    stack_top = (uintptr_t)__builtin_dwarf_cfa();
    for (int at = 0; at < pqc_dse_marked.cases; at++) {
        pqc_dse_marked.prepare(at);
        pqc_dse_marked.call(at);
    }
    for (struct tally *each = tallies; each < tallies + functions; each++)
        printf("TALLY %llu %llu %llu %llu\n", each->calls, each->outermost, each->bytes_in, each->bytes_out);
    return 0;
}
