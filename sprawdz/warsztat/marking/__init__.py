"""The instructor's marking tool: one question across the class, in the grading notebook or in a page of its own."""
