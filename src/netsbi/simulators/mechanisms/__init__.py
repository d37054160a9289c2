"""The mechanisms that mixtures are composed from."""
