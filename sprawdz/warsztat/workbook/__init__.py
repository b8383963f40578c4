"""A workbook as a whole: copying it, updating it and diagnosing its set-up."""
