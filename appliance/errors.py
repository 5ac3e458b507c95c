"""Failures that a user can fix."""

from models import ModelError
from sip import SipError


class Problem(Exception):
    """Shown without a traceback. The message is one line for each fault, with the cause and the cure."""


EXPLAINED = (Problem, ModelError, SipError)
