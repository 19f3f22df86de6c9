"""Running published models. PyTorch and transformers are imported only by `tasks`, in a worker process."""
