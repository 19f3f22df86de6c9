"""How each kind of shape, and the lists that run beside the shapes, are stored in a record."""
