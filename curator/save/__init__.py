"""Writing that appears whole or not at all: saving in place, and the staging that exports share."""
