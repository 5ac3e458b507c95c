"""A scripted caller, and measurements taken from the audio that it receives."""
