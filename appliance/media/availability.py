"""Whether to be registered. A PBX sends no calls to an extension that is not, but dislikes one that flaps."""

STEADY_SECONDS = 5.0


class Availability:
    def __init__(self, may_unregister: bool) -> None:
        self._may_unregister = may_unregister
        self._registered: bool | None = None  # None until we can first take a call
        self._agreed_at = 0.0

    def should_register(self, accepting: bool, live_calls: int, now: float) -> bool:
        """Live calls keep us registered: a PBX may otherwise drop them, or refuse their transfers."""
        wanted = accepting or not self._may_unregister or (bool(self._registered) and live_calls > 0)
        if self._registered is None and not wanted:
            return False
        if self._registered in (None, wanted) or now - self._agreed_at >= STEADY_SECONDS:
            self._registered, self._agreed_at = wanted, now
        return bool(self._registered)
