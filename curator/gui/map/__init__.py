"""The map: a point for each embedding, with those that are alike together."""
