"""Tasks that a real worker process runs in place of PyTorch's."""
