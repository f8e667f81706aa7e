// The caller's side of ap_ctrl_hs and ap_memory, the same for every design and simulator.
#include "driver.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

const rtl_interface *top;
void *const *data;
uint64_t *inputs, *outputs;
uint64_t cycles, calls;
// With a file for the state, the run is one of a check of wipes. It ends in a reset of RTL_RESET_CYCLES.
const char *const state_path = getenv("RTL_STATE_FILE");
FILE *state_file;

[[noreturn]] void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("BENCH-ERROR: ");
    vprintf(format, values);
    va_end(values);
    printf(" (call %" PRIu64 ", cycle %" PRIu64 ")\n", calls, cycles);
    exit(1);
}

uint64_t load(int argument, int element) {
    switch (top->arguments[argument].element_bytes) {
    case 1: return static_cast<uint8_t *>(data[argument])[element];
    case 2: return static_cast<uint16_t *>(data[argument])[element];
    case 4: return static_cast<uint32_t *>(data[argument])[element];
    default: return static_cast<uint64_t *>(data[argument])[element];
    }
}

void store(int argument, int element, uint64_t value) {
    const rtl_argument &type = top->arguments[argument];
    if (type.is_signed) {
        uint64_t sign = uint64_t(1) << (type.element_width - 1);
        value = (value ^ sign) - sign;
    }
    switch (type.element_bytes) {
    case 1: static_cast<uint8_t *>(data[argument])[element] = uint8_t(value); break;
    case 2: static_cast<uint16_t *>(data[argument])[element] = uint16_t(value); break;
    case 4: static_cast<uint32_t *>(data[argument])[element] = uint32_t(value); break;
    default: static_cast<uint64_t *>(data[argument])[element] = value;
    }
}

void serve_read(const rtl_memory_port &port) {
    // A real memory goes on showing its last word, which may be a secret. Junk would hide that.
    if (state_path && !outputs[port.enable])
        return;
    uint64_t address = outputs[port.address];
    bool defined = outputs[port.enable] && address < port.words;
    for (int lane = 0; lane < port.lanes; lane++) {
        int element = defined ? port.elements[address * port.lanes + lane] : RTL_NONE;
        inputs[port.read_data + lane] = element == RTL_NONE ? rtl_random() : load(port.argument, element);
    }
}

bool writes(const rtl_memory_port &port, int lane) {
    return port.write_enable != RTL_NONE && outputs[port.enable] && outputs[port.write_enable + lane];
}

void serve_write(const rtl_memory_port &port) {
    uint64_t address = outputs[port.address];
    for (int lane = 0; lane < port.lanes; lane++) {
        if (!writes(port, lane))
            continue;
        if (address >= port.words)
            fail("the RTL writes word %" PRIu64 " of '%s', which has %" PRIu64, address, port.bank, port.words);
        // A bank's ports are neighbours in the table.
        for (auto *other = &port; other-- != top->memory_ports && other->elements == port.elements;)
            if (writes(*other, lane) && outputs[other->address] == address)
                fail("two ports write word %" PRIu64 " of '%s' at once", address, port.bank);
        int element = port.elements[address * port.lanes + lane];
        if (element != RTL_NONE)
            store(port.argument, element, outputs[port.write_data + lane]);
    }
}

// Reads go first: they see the words from before this cycle's writes.
void serve_arguments() {
    const rtl_memory_port *end = top->memory_ports + top->memory_port_count;
    for (auto *port = top->memory_ports; port != end; port++)
        if (port->read_data != RTL_NONE)
            serve_read(*port);
    for (auto *port = top->memory_ports; port != end; port++)
        if (port->write_enable != RTL_NONE && outputs[port->enable])
            serve_write(*port);
    for (int index = 0; index < top->element_port_count; index++) {
        const rtl_element_port &port = top->element_ports[index];
        if (port.output != RTL_NONE && outputs[port.valid])
            store(port.argument, port.element, outputs[port.output]);
    }
}

void cycle_on_junk(bool reset) {
    for (int pin = 0; pin < top->input_count; pin++)
        inputs[pin] = rtl_random();
    inputs[top->reset] = reset;
    inputs[top->start] = 0;
    rtl_model_cycle(inputs, outputs);
}

void rest_one_cycle() {
    cycle_on_junk(false);
    if (!outputs[top->idle] || outputs[top->done] || outputs[top->ready])
        fail("between calls ap_idle must be high, and ap_done and ap_ready low");
    for (int index = 0; index < top->memory_port_count; index++)
        for (int lane = 0; lane < top->memory_ports[index].lanes; lane++)
            if (writes(top->memory_ports[index], lane))
                fail("the RTL writes '%s' while idle", top->memory_ports[index].bank);
    for (int index = 0; index < top->element_port_count; index++) {
        const rtl_element_port &port = top->element_ports[index];
        if (port.output != RTL_NONE && outputs[port.valid])
            fail("the RTL writes '%s' while idle", top->arguments[port.argument].name);
    }
}

void power_up() {
    inputs = new uint64_t[top->input_count];
    outputs = new uint64_t[top->output_count];
    rtl_model_create();
    cycle_on_junk(true);
}

void start() {
    for (int index = 0; index < top->element_port_count; index++) {
        const rtl_element_port &port = top->element_ports[index];
        if (port.input != RTL_NONE)
            inputs[port.input] = load(port.argument, port.element);
    }
    inputs[top->start] = 1;
}

void write_state() {
    for (int pin = 0; pin < top->input_count; pin++)
        inputs[pin] = pin == top->reset;
    for (int left = atoi(getenv("RTL_RESET_CYCLES")); left; left--)
        rtl_model_cycle(inputs, outputs);
    rtl_write_state(state_path);
}

}  // namespace

void rtl_write_state(const char *path) {
    if (!(state_file = fopen(path, "w")))
        fail("cannot write %s", path);
    rtl_model_state();
    if (fclose(state_file))
        fail("cannot write %s", path);
}

void rtl_report_state(const char *scope, const char *name, const void *data, size_t word_bytes, size_t words) {
    fprintf(state_file, "%s.%s", scope, name);
    for (size_t at = 0; at < word_bytes * words; at++)
        fprintf(state_file, at % word_bytes ? "%02x" : "\t%02x", static_cast<const uint8_t *>(data)[at]);
    fputc('\n', state_file);
}

// Marsaglia's xorshift, with a fixed seed: every run sees the same junk.
uint64_t rtl_random(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

uint64_t rtl_call(const rtl_interface *interface, void *const *arguments) {
    top = interface;
    data = arguments;
    cycles = 0;
    if (++calls == 1)
        power_up();
    // Every second call follows the last at once, with ap_start still high.
    if (calls % 2 == 1) {
        rest_one_cycle();
        rest_one_cycle();
    }
    start();
    for (;; cycles++) {
        rtl_model_cycle(inputs, outputs);
        if (outputs[top->idle])
            fail("ap_idle is high during a call");
        if (outputs[top->done] != outputs[top->ready])
            fail("ap_done and ap_ready differ");
        serve_arguments();
        if (outputs[top->done]) {
            uint64_t result = top->result == RTL_NONE ? 0 : outputs[top->result];
            if (state_path)
                write_state();
            return result;
        }
        if (cycles >= top->cycle_limit)
            fail("no ap_done within the limit of %" PRIu64 " cycles", top->cycle_limit);
    }
}

uint64_t bench_last_cycles(void) { return cycles; }
