"""The HTTP process: health and the JSON API."""
