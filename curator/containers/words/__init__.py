"""Databases for text recognition: `image-N` is a picture, `label-N` its word, and `num-samples` a count.

Every entry is a record. A picture's payload is made up, so that it also holds the entries of its number.
"""
