"""The arithmetic behind the mirlib notebooks."""

__version__ = "0.1.0"
