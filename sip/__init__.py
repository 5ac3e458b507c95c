"""SIP and RTP through pjsua2, which nothing else imports."""


class SipError(Exception):
    """The SIP stack cannot be built or started. The message is one line, with the cause and the cure."""
