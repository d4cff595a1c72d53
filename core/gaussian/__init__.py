"""The constant-rate baselines: Brownian motion, Ornstein–Uhlenbeck and early burst."""
