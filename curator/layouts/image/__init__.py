"""Reading, displaying and changing a record's image."""
