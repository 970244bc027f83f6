"""The sounds that recipes/screening.py learns from. Each maker draws from the `rng` it is given."""
