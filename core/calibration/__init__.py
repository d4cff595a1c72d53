"""Tests calibrated by simulation on the user's tree, and checked against mundane causes."""
