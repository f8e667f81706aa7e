/* A host for the wrapper of a core of commands. It follows script.txt, and logs what it sees to log.txt.
 * host.py describes both. pins.h gives each port's place in `in` or `out`. */
#include "driver.h"
#include "pins.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t in[INPUTS], out[OUTPUTS], now, stall_percent;
static FILE *script, *events;
static struct { uint64_t data, keep, last; } *beats, offered;
static size_t queued, sent;
static int must_stay;

static void fail(const char *why) {
    fprintf(events, "fault %" PRIu64 " %s\n", now, why);
    exit(0);
}

static uint64_t number(void) {
    uint64_t value;
    if (fscanf(script, "%" SCNu64, &value) != 1)
        fail("the script is cut short");
    return value;
}

static int goes(void) { return rtl_random() % 100 >= stall_percent; }

/* Both streams move in every cycle, whatever the script waits for. */
static void cycle(void) {
    if (!in[s_axis_tvalid]) {
        int offers = in[s_axis_tvalid] = sent < queued && goes();
        in[s_axis_tdata] = offers ? beats[sent].data : stall_percent ? rtl_random() : 0;
        in[s_axis_tkeep] = offers ? beats[sent].keep : stall_percent ? rtl_random() : 0;
        in[s_axis_tlast] = offers ? beats[sent].last : stall_percent ? rtl_random() : 0;
    }
    in[m_axis_tready] = goes();
    rtl_model_cycle(in, out);
    now++;
    if (!in[aresetn]) {
        must_stay = 0;
        return;
    }
    if (in[s_axis_tvalid] && out[s_axis_tready]) {
        in[s_axis_tvalid] = 0;
        sent++;
    }
    if (must_stay && !(out[m_axis_tvalid] && out[m_axis_tdata] == offered.data &&
                       out[m_axis_tkeep] == offered.keep && out[m_axis_tlast] == offered.last))
        fail("a beat of the response changed before it was taken");
    offered.data = out[m_axis_tdata], offered.keep = out[m_axis_tkeep], offered.last = out[m_axis_tlast];
    must_stay = out[m_axis_tvalid] && !in[m_axis_tready];
    if (out[m_axis_tvalid] && in[m_axis_tready])
        fprintf(events, "beat %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", now, offered.data, offered.keep, offered.last);
}

static void await(int pin) {
    for (int left = 16; cycle(), !out[pin];)
        if (!--left)
            fail("AXI4-Lite does not answer");
}

static uint64_t read_register(uint64_t offset) {
    in[s_axil_araddr] = offset, in[s_axil_arvalid] = 1;
    await(s_axil_arready);
    in[s_axil_arvalid] = 0;
    await(s_axil_rvalid);
    return out[s_axil_rdata];
}

static uint64_t write_register(void) {
    in[s_axil_awaddr] = number(), in[s_axil_wdata] = number(), in[s_axil_wstrb] = number();
    in[s_axil_awvalid] = in[s_axil_wvalid] = 1;
    await(s_axil_awready);
    in[s_axil_awvalid] = in[s_axil_wvalid] = 0;
    await(s_axil_bvalid);
    return out[s_axil_bresp];
}

static uint64_t poll(void) {
    uint64_t offset = number(), mask = number(), wanted = number(), deadline = now + number(), value;
    while (((value = read_register(offset)) & mask) != wanted)
        if (now > deadline)
            fail("the request does not end");
    return value;
}

static uint64_t queue_packet(void) {
    size_t count = number();
    if (!(beats = realloc(beats, (queued + count + 1) * sizeof *beats)))
        exit(1);
    for (; count; count--, queued++)
        beats[queued].data = number(), beats[queued].keep = number(), beats[queued].last = count == 1;
    return 0;
}

static uint64_t step(char kind) {
    char path[32];
    switch (kind) {
    case 'r': return read_register(number());
    case 'w': return write_register();
    case 'u': return poll();
    case 'p': return queue_packet();
    case 'q': return queued - sent;
    case 's': return stall_percent = number();
    case 'x':
        sent = queued, in[s_axis_tvalid] = in[aresetn] = 0;
        cycle();
        return in[aresetn] = 1;
    case 'c':
        for (uint64_t left = number(); left; left--)
            cycle();
        return out[interrupt];
    case 'd':
        snprintf(path, sizeof path, "state%" PRIu64, number());
        rtl_write_state(path);
        return 0;
    }
    fail("the script has an unknown step");
    return 0;
}

int main(void) {
    if (!(script = fopen("script.txt", "r")) || !(events = fopen("log.txt", "w")))
        return 1;
    rtl_model_create();
    in[s_axil_bready] = in[s_axil_rready] = 1;
    for (char kind; fscanf(script, " %c", &kind) == 1;) {
        uint64_t value = step(kind);
        fprintf(events, "step %" PRIu64 " %" PRIu64 "\n", now, value);
        fflush(events); /* Both files may be pipes. */
    }
    return fclose(events) != 0;
}
