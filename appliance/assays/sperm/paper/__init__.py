"""The method of Chang and others (2014): k-means in several colour spaces, then growing each head forwards."""
