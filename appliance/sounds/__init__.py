"""What a caller hears while they wait."""
