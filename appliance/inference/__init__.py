"""The model process and its queues."""
