"""The files that grades are written to: tables, pages, and the platforms' own sheets."""
