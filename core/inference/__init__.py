"""What the data support: the choice of λ, intervals, calibrated tests and batches."""
