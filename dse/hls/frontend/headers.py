"""The system headers that a design may include, cut down to what the compiler takes."""

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_SUFFIXES = {8: ("", ""), 16: ("", ""), 32: ("", "U"), 64: ("L", "UL")}
_STDDEF = "typedef unsigned long size_t;\ntypedef long ptrdiff_t;\n#define NULL 0\n"
_STDINT = "".join(
    f"typedef signed {name} int{bits}_t;\ntypedef unsigned {name} uint{bits}_t;\n"
    f"#define INT{bits}_C(x) x{'##' * bool(signed)}{signed}\n"
    f"#define UINT{bits}_C(x) x{'##' * bool(unsigned)}{unsigned}\n"
    f"#define INT{bits}_MAX {2 ** (bits - 1) - 1}{signed}\n#define INT{bits}_MIN (-INT{bits}_MAX - 1)\n"
    f"#define UINT{bits}_MAX {2**bits - 1}{unsigned}\n"
    for bits, name in _INTEGERS.items()
    for signed, unsigned in [_SUFFIXES[bits]]
) + "".join(
    f"typedef {u}int64_t {u}int{kind}_t;\n#define {u.upper()}INT{kind.upper()}_MAX {u.upper()}INT64_MAX\n"
    for u in ("", "u")
    for kind in ("ptr", "max")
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
    "stdint.h": _STDINT + "#define SIZE_MAX UINT64_MAX\n",
    "stdio.h": "#include <stddef.h>\n",
    "stdlib.h": "#include <stddef.h>\n",
    "string.h": "#include <stddef.h>\n",
}
