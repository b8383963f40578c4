"""Making a course: checking that its parts fit together, and its puzzles' keys."""
