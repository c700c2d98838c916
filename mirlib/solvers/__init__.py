"""Optimisers on bare arrays, shared by the selectors and classifiers."""
