"""Trains the steady method. docs/model-card.md describes the recipe."""
