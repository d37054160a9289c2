"""Posteriors and model probabilities for one observed network."""
