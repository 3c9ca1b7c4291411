"""What ships do, from their minute tracks: stops, patterns, status, port calls and emissions."""
