"""The limits past which the compiler refuses a program."""

MAX_UNROLLED_TRIPS = 4096
MAX_UNROLLED_STEPS = 400_000
"""Operations, statements and variables of one function after inlining and unrolling."""
MAX_PARTS = 4096
MAX_ELEMENTS = 1 << 22
