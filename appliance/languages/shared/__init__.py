"""Reasoning that every language needs, and that names no word of any."""
