"""Jobs on a Dask cluster. Dask is an optional extra, and is imported when a job first runs."""

from curator.jobs.cluster.context import Unseen, on_cluster
from curator.jobs.cluster.executor import Cluster, cluster_at

__all__ = ["Cluster", "Unseen", "cluster_at", "on_cluster"]
