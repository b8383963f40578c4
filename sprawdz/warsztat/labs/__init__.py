"""The experiments of the extra stages' notebooks, which run on the student's own functions."""
