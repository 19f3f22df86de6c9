"""The dialog that changes many records at once."""
