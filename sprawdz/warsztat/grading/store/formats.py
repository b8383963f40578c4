"""The formats of a class's files."""

from docassist.versions import Format

CLASS_FILE = Format()
