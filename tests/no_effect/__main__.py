"""Print the table of docs/methods/06.md: `python -m tests.no_effect [DESIGN...]`."""

import sys
from collections import Counter

from tests.no_effect import designs
from tests.no_effect.judge import verdict

SEEDS, EFFECT = range(20), 1.5
LEVELS = ["signal", "qualified signal", "confounded", "no signal"]

print(f"| Design | Effect | {' | '.join(LEVELS)} |\n{'|---' * (len(LEVELS) + 2)}|")
runs = [(design, 0, False) for design in designs.NO_EFFECT] + [(design, EFFECT, False) for design in designs.SOUND]
for design, effect, whole_search in [*runs, (designs.plain, 0, True)]:
    if design.__name__ in sys.argv[1:] or not sys.argv[1:]:
        counts = Counter(verdict(design(seed, effect), seed, whole_search) for seed in SEEDS)
        cells = [design.__doc__ + ", with the default search" * whole_search, "planted" if effect else "none"]
        print(f"| {' | '.join(cells + [str(counts[level]) for level in LEVELS])} |", flush=True)
