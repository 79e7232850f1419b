"""A run on an existing Dask cluster. It needs the extra `cluster`."""
