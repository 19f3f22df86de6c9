"""What a worker runs. A task takes a `Progress` and plain values, and returns plain values."""
