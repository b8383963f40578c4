"""Handing in: reviews and the report, the checklist, and the ZIP."""
