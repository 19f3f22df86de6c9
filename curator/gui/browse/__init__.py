"""The parts of the views that list many records at once: grids, the filmstrip and the table."""
