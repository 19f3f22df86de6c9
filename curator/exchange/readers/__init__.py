"""One module for each annotation format that Curator reads. `exchange.registry` lists them."""
