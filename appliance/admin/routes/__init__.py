"""One module a page, each with a `router`. The app finds them by itself."""
