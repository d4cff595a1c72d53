"""Param objects: settings in, results out, and no widgets."""
