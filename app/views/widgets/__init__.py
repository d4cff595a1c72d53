"""Boxes, words and inputs, and the Panel component that shows them."""
