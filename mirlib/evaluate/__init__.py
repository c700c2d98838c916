"""Metrics, resampling and nested validation."""
