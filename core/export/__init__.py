"""Results as files and objects that other programs read."""
