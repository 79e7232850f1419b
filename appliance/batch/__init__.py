"""A run of `analyze` over many files: in this process, on this machine's cores, or on a cluster."""
