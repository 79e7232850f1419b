"""The data folder: results in SQLite, and a copy of each image."""
