"""What every model computes with: the sample, errors at the tips, passes and searches."""
