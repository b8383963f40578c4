"""Showing things: HTML from templates, and progress."""
