"""One archive with all that a box without internet needs."""
