/* Calls a simulated top module as if it were its C function. A pin is a port, or one lane of a port. */
#ifndef PQC_DSE_DRIVER_H
#define PQC_DSE_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTL_NONE (-1)

typedef struct {
    const char *name;
    int element_bytes, element_width, is_signed;
} rtl_argument;

/* The data and write-enable pins are those of lane 0; the other lanes follow. */
typedef struct {
    const char *bank;
    int argument, lanes;
    uint64_t words;
    const int32_t *elements;
    int address, enable, read_data, write_enable, write_data;
} rtl_memory_port;

/* A scalar argument, or an element with ports of its own. */
typedef struct {
    int argument, element, input, output, valid;
} rtl_element_port;

typedef struct {
    const rtl_argument *arguments;
    const rtl_memory_port *memory_ports;
    const rtl_element_port *element_ports;
    int memory_port_count, element_port_count, input_count, output_count;
    int reset, start, done, idle, ready, result;
    uint64_t cycle_limit;
} rtl_interface;

/* Each simulator defines these. A cycle applies `inputs`, and shows `outputs` as its closing edge sees them. */
void rtl_model_create(void);
void rtl_model_cycle(const uint64_t *inputs, uint64_t *outputs);
/* Calls rtl_report_state for each register and memory, if the model was built to show them. */
void rtl_model_state(void);
void rtl_report_state(const char *scope, const char *name, const void *data, size_t word_bytes, size_t words);
void rtl_write_state(const char *path);

/* One call, on the arguments at `data`. Returns ap_return. */
uint64_t rtl_call(const rtl_interface *top, void *const *data);
uint64_t rtl_random(void);
uint64_t bench_last_cycles(void);

#ifdef __cplusplus
}
#endif

#endif
