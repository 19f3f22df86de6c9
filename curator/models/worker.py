"""The process in which models run."""

from curator.jobs.worker import TaskProcess

TASKS = "curator.models.tasks"
"""The package whose functions a worker runs."""


class Worker(TaskProcess):
    """Runs the models' tasks. It keeps its models until it is closed or a task is cancelled."""

    def __init__(self) -> None:
        super().__init__(TASKS, "model")
