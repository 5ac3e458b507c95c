"""Wardphone: an offline voice receptionist for a hospital's PBX."""
