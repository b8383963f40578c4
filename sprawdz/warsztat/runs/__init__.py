"""A run: scenarios on a student's code, their reviews, the report, and the ZIP that is handed in."""
