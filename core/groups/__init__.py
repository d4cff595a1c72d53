"""Rates and optima that depend on the group that a lineage is in."""
