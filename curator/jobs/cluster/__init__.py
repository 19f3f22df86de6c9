"""Jobs on a Dask cluster. Dask is an optional extra, and is imported when a job first runs."""

from curator.jobs.cluster.executor import Cluster, Unseen, cluster_at, on_cluster

__all__ = ["Cluster", "Unseen", "cluster_at", "on_cluster"]
