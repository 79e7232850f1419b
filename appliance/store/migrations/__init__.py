"""A module for each migration, by whose name a database records it. A released one is never edited or renamed."""
