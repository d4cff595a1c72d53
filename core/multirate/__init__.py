"""Variable-rate Brownian motion."""
