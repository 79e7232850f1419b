"""The recipe for hep2-patterns."""
