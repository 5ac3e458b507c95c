"""Every kind of error whose message is all that a user should see."""

from appliance.errors import Problem
from models import ModelError
from sip import SipError

EXPLAINED = (Problem, ModelError, SipError)
