"""Limits on a program's size, each far above real use. docs/reference/language.md lists them."""

MAX_NESTING = 5_000
"""Levels in one expression; `a + b + c` has three."""
MAX_EVALUATION_DEPTH = 10_000
"""The same, counting through every name that stands for another expression."""
MAX_TYPE_NESTING = 64
MAX_LENGTH = 65_536
MAX_LEAVES = 262_144
"""Scalars in one value: room for a memory of small records, or for one beside other results."""
MAX_WIDTH = 4_096
MAX_INTEGER_BITS = 8_192
"""For constants, and the exact arithmetic of conditions."""
LONGEST_EXACT_SHIFT = 4_096
"""In a rule, how far a number with no type may be shifted and keep all its bits."""
MAX_STRING = 1_000_000
"""Characters in one string that `++` makes."""
MAX_IMPORT_DEPTH = 200
MAX_INSTANCE_DEPTH = 200
"""Networks inside networks."""
MAX_BOXES = 250_000
MAX_EXPANSIONS = 1_000_000
"""Declarations made by loops and networks, and loops' own turns."""
MAX_PROGRAM_SIZE = 30_000_000
"""Scalars on ports and steps in rules, added up over all boxes."""
BASE_STEPS = 400_000
"""For inlining and unrolling; each character of source, and each declaration made, adds more."""
STEPS_PER_CHARACTER = 2
STEPS_PER_DECLARATION = 200
MAX_DIAGNOSTICS = 25
