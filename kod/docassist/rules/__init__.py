"""Deterministic rules that compare a claim with its evidence. Start reading at `check`."""
