"""Reads a finished call: its figures, what went wrong, its timeline, and what other settings would do."""
