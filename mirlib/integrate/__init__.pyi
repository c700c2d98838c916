from .enrichment import enriched_sets as enriched_sets
