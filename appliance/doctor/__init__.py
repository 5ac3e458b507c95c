"""The checks of `wardphone doctor`. None changes anything, places a call or books anything."""
