"""The course machinery: stage checks, scenarios, submission, views, grading and the `m5` command."""
