"""What flows can look up and change."""
