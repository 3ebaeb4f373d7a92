"""How two values can relate, and the unit that evidence is counted in."""

BIT = 16  # weights are integers, so sums do not depend on their order

SAME = 0
CLOSE = 1  # a slip of the pen
VARIANT = 2  # a nickname, an abbreviation, day and month swapped
PART = 3  # one is a vaguer form of the other: an initial, a bare year
OVERLAP = 4  # alike, yet each has something that the other lacks
DIFFERENT = 5
CONFLICT = 6  # alike, but for a detail that rules the match out
MISSING = 7
LEVELS = ("same", "close", "variant", "part", "overlap", "different", "conflict", "missing")

NEITHER, LEFT, RIGHT = 0, 1, 2

# The level, how rarely strangers reach it (in 1/BIT bits), and which side is the vaguer one.
Match = tuple[int, int, int]
