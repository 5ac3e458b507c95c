"""The core process: joins media, turns, dialogue, tools and inference for each call."""
