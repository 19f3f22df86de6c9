"""Painting images and shapes, on the canvas and on thumbnails alike."""
