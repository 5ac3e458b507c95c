"""What a hospital configures: settings, flows, directory and hours."""
