"""The assays: arrays in, findings out, no I/O."""
