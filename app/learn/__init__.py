"""The Learn page: simulated evolution for a classroom."""
