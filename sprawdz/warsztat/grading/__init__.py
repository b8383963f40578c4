"""From an LMS download to grades and feedback. `grader.grade_class` lists the steps."""
