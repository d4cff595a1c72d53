"""What the analyses share that let something known multiply the drifting rates."""
