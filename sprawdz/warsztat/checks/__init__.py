"""Stage checks: small experiments on a student's module, each of which names one mistake."""
