"""Changing values in a text, with all its other bytes left as they are."""
