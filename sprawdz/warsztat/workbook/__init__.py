"""A workbook as a whole: copying it, diagnosing its set-up and validating its course."""
