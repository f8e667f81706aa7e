"""The system headers that a design may include, cut down to what the compiler takes."""

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_SUFFIXES = {8: ("", ""), 16: ("", ""), 32: ("", "U"), 64: ("L", "UL")}
_STDDEF = "typedef unsigned long size_t;\ntypedef long ptrdiff_t;\n#define NULL 0\n"
_ALIASES = {"ptr": 64, "max": 64, "_fast8": 8, "_fast16": 64, "_fast32": 64, "_fast64": 64}
_ALIASES |= {f"_least{bits}": bits for bits in _INTEGERS}
_STDINT = "".join(
    f"typedef signed {name} int{bits}_t;\ntypedef unsigned {name} uint{bits}_t;\n"
    f"#define INT{bits}_C(x) x{'##' * bool(signed)}{signed}\n"
    f"#define UINT{bits}_C(x) x{'##' * bool(unsigned)}{unsigned}\n"
    f"#define INT{bits}_MAX {2 ** (bits - 1) - 1}{signed}\n#define INT{bits}_MIN (-INT{bits}_MAX - 1)\n"
    f"#define UINT{bits}_MAX {2**bits - 1}{unsigned}\n"
    for bits, name in _INTEGERS.items()
    for signed, unsigned in [_SUFFIXES[bits]]
) + "".join(
    f"typedef int{bits}_t int{kind}_t; typedef uint{bits}_t uint{kind}_t;\n"
    f"#define INT{kind.upper()}_MIN INT{bits}_MIN\n#define INT{kind.upper()}_MAX INT{bits}_MAX\n"
    f"#define UINT{kind.upper()}_MAX UINT{bits}_MAX\n"
    for kind, bits in _ALIASES.items()
)
_LONG_LIMITS = "".join(
    f"#define {name}_MAX {2**63 - 1}L\n#define {name}_MIN (-{name}_MAX - 1)\n"
    f"#define U{name}_MAX {2**64 - 1}UL\n"
    for name in ("LONG", "LLONG")
)
HEADERS = {
    "assert.h": "#ifdef NDEBUG\n#define assert(condition) ((void)0)\n#else\n"
    "#define assert(condition) ((void)(condition))\n#endif\n#define static_assert _Static_assert\n",
    "inttypes.h": "#include <stdint.h>\n",
    "limits.h": "#define CHAR_BIT 8\n#define UCHAR_MAX 255\n#define SHRT_MAX 32767\n"
    "#define SHRT_MIN (-32768)\n#define USHRT_MAX 65535\n#define INT_MAX 2147483647\n"
    "#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 4294967295U\n"
    "#define SCHAR_MAX 127\n#define SCHAR_MIN (-128)\n#define CHAR_MAX 127\n#define CHAR_MIN (-128)\n"
    + _LONG_LIMITS,
    "math.h": "",
    "stdalign.h": "#define alignas _Alignas\n#define alignof _Alignof\n",
    "stdbool.h": "#define bool _Bool\n#define true 1\n#define false 0\n",
    "stddef.h": _STDDEF,
    "stdint.h": _STDINT + "#define SIZE_MAX UINT64_MAX\n"
    "#define PTRDIFF_MIN INT64_MIN\n#define PTRDIFF_MAX INT64_MAX\n",
    "stdio.h": "#include <stddef.h>\n",
    "stdlib.h": "#include <stddef.h>\n",
    "string.h": "#include <stddef.h>\n",
}
