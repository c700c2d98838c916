"""Readers for tables, GEO series, GDC carts and gene sets."""
