"""The speech and language models, their pinned sources, and how they are fetched."""

import os

# These libraries read the environment as they are imported; their API switches come too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# By default a waiting OpenMP thread spins for milliseconds. When other work has its partner's core,
# one answer then takes many seconds.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")


class ModelError(Exception):
    """A model is missing or unusable. The message is one line, with the cause and the cure."""
