"""What systemd is told: readiness, a status line, the watchdog and the journal."""

import logging
import os
import sys
import time

from appliance.errors import Problem

FEED_EVERY = 0.25  # seconds


def is_service() -> bool:
    return "NOTIFY_SOCKET" in os.environ


class Notifier:
    def __init__(self) -> None:
        try:
            from systemd.daemon import notify
        except ImportError:
            raise Problem(
                "Under systemd, `serve` needs systemd-python; install wardphone[systemd]."
            ) from None
        self._notify = notify
        self._fed = float("-inf")
        self._ready, self._status = False, ""

    def report(self, status: str, ready: bool, progressing: bool) -> None:
        """systemd has no way back from ready, so a later fault shows in the status line."""
        fields = []
        if (status := " ".join(status.split())) != self._status:  # a new line would start another field
            self._status = status
            fields.append(f"STATUS={status}")
        if ready and not self._ready:
            self._ready = True
            fields.append("READY=1")
        if progressing and time.monotonic() - self._fed > FEED_EVERY:
            self._fed = time.monotonic()
            fields.append("WATCHDOG=1")
        if fields:
            self._notify("\n".join(fields))

    def stopping(self, within: float) -> None:
        self._ready = True
        self._notify(f"STOPPING=1\nEXTEND_TIMEOUT_USEC={round(within * 1e6)}")


def log_handler(process: str) -> logging.Handler:
    """A service's standard error is the journal already, but that way a line has no level or fields."""
    stream = os.fstat(sys.stderr.fileno())
    if is_service() and os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}":
        return _Journal(process)
    return logging.StreamHandler()


class _Journal(logging.Handler):
    """The library's own handler would add each message's arguments, which nobody has checked for privacy."""

    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def emit(self, record: logging.LogRecord) -> None:
        from systemd import journal

        try:
            journal.send(
                self.format(record),
                PRIORITY=journal.JournalHandler.map_priority(record.levelno),
                SYSLOG_IDENTIFIER="wardphone",
                CODE_FILE=record.pathname,
                CODE_LINE=record.lineno,
                CODE_FUNC=record.funcName,
                WARDPHONE_PROCESS=self._process,
                WARDPHONE_LOGGER=record.name,
                **{name: value for name, value in vars(record).items() if name.startswith("WARDPHONE_")},
            )
        except OSError:
            self.handleError(record)
