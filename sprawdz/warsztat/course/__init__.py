"""The course as data: its stages, fields and scenario cases, read from `dane/`."""
