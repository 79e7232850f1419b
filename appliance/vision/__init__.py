"""What assays share."""
