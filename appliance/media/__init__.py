"""The real-time process: playout, the barge-in reflex and echo control."""
