"""One module for each annotation format that Curator writes. `exchange.registry` lists them."""
