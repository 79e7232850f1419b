"""The settings file, a module for each of its tables."""
