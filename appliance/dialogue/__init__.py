"""What was meant and what to say next. Pure: no I/O, and time is an argument."""
