"""Grading a class. Like `marking` and `authoring`, it is never in a student's copy."""
