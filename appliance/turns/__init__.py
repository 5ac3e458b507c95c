"""Who has the floor. Pure: no I/O, and time is an argument."""
