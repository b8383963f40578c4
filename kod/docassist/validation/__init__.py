"""Checking a model's answer: rules first, then a judge that must quote, then one repair."""
