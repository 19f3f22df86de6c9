"""All that a window knows. Widgets write to it and listen to it, and it imports none of them."""
