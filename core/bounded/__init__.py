"""Brownian motion between reflecting bounds."""
