"""A failure that a user can fix."""


class Problem(Exception):
    """Shown without a traceback. The message is one line for each fault, with the cause and the cure."""
