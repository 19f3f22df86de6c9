"""What the mouse does on the canvas. Each tool has a file."""
