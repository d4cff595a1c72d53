"""Trees and data sets."""
