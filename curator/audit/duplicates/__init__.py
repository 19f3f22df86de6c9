"""Finding the images that are copies of one another.

`neighbours` proposes pairs, `similarity` verifies each, and `groups` joins the verified pairs into groups.
"""
