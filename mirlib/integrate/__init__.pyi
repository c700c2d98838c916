from .blocks import Blocks as Blocks
from .enrichment import enriched_sets as enriched_sets
from .screen import screen_markers as screen_markers
