"""Locked models: what model.json holds, and how it is applied."""
