"""The controls of an analysis, and what it has found."""
