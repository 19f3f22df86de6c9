"""What can fill the middle of the window. Each page has a file."""
