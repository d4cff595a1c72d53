"""Figures that follow a model."""
