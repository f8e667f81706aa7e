"""Loops written to the shapes in public Vitis HLS reports, with the II and latency that Vitis printed.

They guard against regressions. Since they were written to match, they say nothing of other code.
Rows 20 to 26 follow bol-edu/2022-spring-nthu on GitHub, and the others anuj-singh-thakur/Crypto-Sign-Synth.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

from dse.hls import Target, compile_c
from tests.hls.harness import pragmas

ARTIX = Target(50, "xc7", "artix7_2", auto_pipeline=True)
ZYNQ = Target(10, "xc7", "series7_1", auto_pipeline=True)
PRELUDE = """
#include <stdint.h>
#define Q 8380417
static int32_t montgomery(int64_t x) {
    int32_t multiple = (int32_t)((uint32_t)x * 58728449u);
    return (int32_t)((x - (int64_t)multiple * Q) >> 32);
}
"""


@dataclass
class Row:
    number: int
    shape: str
    ii: int | None
    """None where Vitis pipelined no loop."""
    latency: int | None
    source: str
    target: Target = ARTIX

    @cached_property
    def report(self):
        return compile_c({"row.c": PRELUDE + self.source}, "top", self.target).module_reports()[0]

    @property
    def our_ii(self):
        return max((loop["ii"] for loop in self.report["loops"] if loop["ii"]), default=None)

    @property
    def latency_error(self):
        return self.latency and abs(self.report["latency_max"] - self.latency) / self.latency


def transform(butterfly):
    return f"""
    void top(int32_t a[256], const int32_t twiddles[256]) {{
        unsigned k = 0, j;
        for (unsigned len = 128; len > 0; len >>= 1)
            for (unsigned start = 0; start < 256; start = j + len) {{
                int32_t twiddle = twiddles[++k];
                for (j = start; j < start + len; j++) {{ {butterfly} }}
            }}
    }}"""


def matrix_product(function="", middle="", inner=""):
    return f"""
    void top(const int8_t a[3][3], const int8_t b[3][3], int16_t product[3][3]) {{
        {function}
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {{
                {middle}
                int16_t sum = 0;
                for (int k = 0; k < 3; k++) {{
                    {inner}
                    sum += a[i][k] * b[k][j];
                }}
                product[i][j] = sum;
            }}
    }}"""


def keccak_round(source, target, constant):
    lines = [f"c{x} = " + " ^ ".join(f"{source}{x + y}" for y in range(0, 25, 5)) + ";" for x in range(5)]
    lines += [f"d{x} = c{(x + 4) % 5} ^ ROTATE(c{(x + 1) % 5}, 1);" for x in range(5)]
    lines.append(f"b0 = {source}0 ^ d0;")
    x, y = 1, 0
    for step in range(24):
        turn = (step + 1) * (step + 2) // 2 % 64
        lines.append(f"b{y + 5 * ((2 * x + 3 * y) % 5)} = ROTATE({source}{x + 5 * y} ^ d{x}, {turn});")
        x, y = y, (2 * x + 3 * y) % 5
    lines += [
        f"{target}{x + y} = b{x + y} ^ (~b{(x + 1) % 5 + y} & b{(x + 2) % 5 + y});"
        for y in range(0, 25, 5)
        for x in range(5)
    ]
    return "\n".join([*lines, f"{target}0 ^= constants[{constant}];"])


def each(template, count):
    return " ".join(template.replace("#", str(number)) for number in range(count))


PIPELINE = pragmas("PIPELINE")
RESHAPE = pragmas("ARRAY_RESHAPE variable=a complete dim=2", "ARRAY_RESHAPE variable=b complete dim=1")
ROWS = [
    Row(1, "Clear 256 words", 1, 258, "void top(int32_t a[256]) { for (int i = 0; i < 256; i++) a[i] = 0; }"),
    Row(2, "Copy 32 bytes", 1, 34, """
        void top(uint8_t to[32], const uint8_t from[32]) {
            for (int i = 0; i < 32; i++) to[i] = from[i]; }"""),
    Row(3, "Add two polynomials", 1, 258, """
        void top(int32_t c[256], const int32_t a[256], const int32_t b[256]) {
            for (int i = 0; i < 256; i++) c[i] = a[i] + b[i];
        }"""),
    Row(4, "The same for 4 polynomials, through a call", 1, 1026, """
        static void add(int32_t c[256], const int32_t b[256]) { for (int i = 0; i < 256; i++) c[i] += b[i]; }
        void top(int32_t c[4][256], const int32_t b[4][256]) {
            for (int k = 0; k < 4; k++) add(c[k], b[k]); }"""),
    Row(5, "256 Montgomery products", 1, 258, """
        void top(int32_t c[256], const int32_t a[256], const int32_t b[256]) {
            for (int i = 0; i < 256; i++) c[i] = montgomery((int64_t)a[i] * b[i]);
        }"""),
    Row(8, "Reduce 4 x 256 words in place", 1, 1029, """
        static void reduce(int32_t a[256]) {
            for (int i = 0; i < 256; i++) a[i] -= ((a[i] + (1 << 22)) >> 23) * Q;
        }
        void top(int32_t a[4][256]) { for (int k = 0; k < 4; k++) reduce(a[k]); }"""),
    Row(9, "NTT butterfly in place", 4, None, transform("""
        int32_t t = montgomery((int64_t)twiddle * a[j + len]);
        a[j + len] = a[j] - t;
        a[j] += t;""")),
    Row(10, "Inverse NTT butterfly in place", 4, None, transform("""
        int32_t t = a[j];
        a[j] = t + a[j + len];
        a[j + len] = montgomery((int64_t)twiddle * (t - a[j + len]));""")),
    Row(13, "XOR 8 bytes into each of 17 lanes", 4, 70, """
        static uint64_t gather(const uint8_t bytes[8]) {
            uint64_t lane = 0;
            for (int i = 0; i < 8; i++) lane |= (uint64_t)bytes[i] << 8 * i;
            return lane;
        }
        void top(uint64_t state[25], const uint8_t block[136]) {
            for (int i = 0; i < 17; i++) state[i] ^= gather(block + 8 * i);
        }"""),
    Row(15, "64 x (9 byte reads, 4 word writes)", 5, 322, """
        #define THREE_BYTES(at) (in[at] | in[at + 1] << 8 | in[at + 2] << 16)
        #define FIELD(k) (THREE_BYTES(9 * i + 2 * k) >> 2 * k & 0x3FFFF)
        void top(int32_t a[256], const uint8_t in[576]) {
            for (int i = 0; i < 64; i++) {""" + each("a[4 * i + #] = (1 << 17) - FIELD(#);", 4) + "} }"),
    Row(16, "4 x 64 x (4 word reads, 9 byte writes)", 9, 2307, """
        void top(uint8_t out[2304], const int32_t a[4][256]) {
            for (int k = 0; k < 4; k++)
                for (int i = 0; i < 64; i++) {
                    uint32_t t[5] = {""" + each("(1 << 17) - a[k][4 * i + #],", 4) + "0};\n"
        + "#pragma HLS ARRAY_PARTITION variable=t complete\n"
        + each("out[576 * k + 9 * i + #] = t[8 * # / 18] >> 8 * # % 18"
               "| t[8 * # / 18 + 1] << (18 - 8 * # % 18);", 9)
        + "} }"),
    Row(17, "4 calls of 32 x 8 word writes", 128, 515, """
        static void unpack(int32_t a[256], const uint8_t in[96]) {
            for (int i = 0; i < 32; i++) {
                uint32_t bits = in[3 * i] | in[3 * i + 1] << 8 | in[3 * i + 2] << 16;"""
        + each("a[8 * i + #] = 2 - (bits >> 3 * # & 7);", 8) + """
            }
        }
        void top(int32_t a[4][256], const uint8_t in[384]) {
            for (int k = 0; k < 4; k++) unpack(a[k], in + 96 * k); }"""),
    Row(18, "Rejection sampling, 3 byte reads", 3, None, """
        unsigned top(int32_t a[256], unsigned wanted, const uint8_t in[842], unsigned length) {
            unsigned count = 0, at = 0;
            while (count < wanted && at + 3 <= length) {
                uint32_t value = (in[at] | in[at + 1] << 8 | in[at + 2] << 16) & 0x7FFFFF;
                at += 3;
                if (value < Q) a[count++] = value;
            }
            return count;
        }"""),
    Row(20, "3x3 matrix product", 2, 24, matrix_product(), ZYNQ),
    Row(21, "The same, inner loop pipelined", 1, 34, matrix_product(inner=PIPELINE), ZYNQ),
    Row(22, "The same, middle loop pipelined, inputs reshaped", 1, 15,
        matrix_product(RESHAPE, PIPELINE), ZYNQ),
    Row(23, "The same, function pipelined, inputs reshaped", None, 10,
        matrix_product(RESHAPE + PIPELINE), ZYNQ),
    Row(24, "Histogram of 10 values, II 2 asked", 2, 22, """
        void top(const int in[10], int counts[256]) {
            for (int i = 0; i < 10; i++) {
        #pragma HLS PIPELINE II=2
                counts[in[i]] += 1;
            }
        }""", ZYNQ),
    Row(25, "Prefix sum that reads its last output", 1, 131, """
        void top(const int in[128], int out[128]) {
            for (int i = 1; i < 128; i++) out[i] = out[i - 1] + in[i]; }""",
        Target(6, "xc7", "series7_1", auto_pipeline=True)),
    Row(26, "32 values summed into accumulator i mod 8", 1, 34, """
        void top(int16_t out[32], const int16_t in[32], int32_t sums[8]) {
            for (int i = 0; i < 32; i++) {
                sums[i % 8] += in[i];
                out[i] = sums[i % 8];
            }
        }""", Target(10, "xcup", "ultrascale_plus_1", auto_pipeline=True)),
    Row(27, "Keccak-f[1600], 12 x two rounds, state in a RAM", None, 50, """
        #define ROTATE(x, n) ((x) << (n) | (x) >> (64 - (n)))
        void top(uint64_t state[25], const uint64_t constants[24]) {"""
        + each("uint64_t a# = state[#], b#, e#;", 25) + each("uint64_t c#, d#;", 5)
        + "for (int i = 0; i < 24; i += 2) {" + keccak_round("a", "e", "i")
        + keccak_round("e", "a", "i + 1") + "}"
        + each("state[#] = a#;", 25) + "}"),
]  # fmt: skip


def matching_share():
    return sum(row.our_ii == row.ii for row in ROWS) / len(ROWS)


def median_latency_error():
    return median(row.latency_error for row in ROWS if row.latency)
