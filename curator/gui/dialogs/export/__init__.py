"""The export dialog: its queue, its form and its preview."""
