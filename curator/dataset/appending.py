"""Which datasets can take more records."""

from curator.dataset.dataset import Dataset


def obstacle_to_adding(dataset: Dataset) -> str | None:
    """Say why records cannot be added to a dataset, if they cannot."""
    container = dataset.container
    if dataset.imported:
        return f"Records cannot be added to {dataset.name}. Export it as TFRecord or LMDB, and add to that."
    if not container.holds_many:
        return f"{dataset.name} holds exactly one record."
    if dataset.is_remote:
        return f"{dataset.name} is not on this computer. Export a copy, and add to that."
    return None
