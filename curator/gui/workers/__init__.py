"""Running work on other threads, with the results handed back to the GUI thread."""
