"""The jobs that write an export. Each is a function of one argument that pickles, so it can run anywhere.

Records that stay as they are, and in their order, are copied straight into their shards. Any others take
two steps, as in an external sort: each chunk of the dataset is spooled as sorted runs, and each shard then
gathers its records from those.
"""
