"""Measuring the validator and a model under it: the harness, calibration and their statistics."""
