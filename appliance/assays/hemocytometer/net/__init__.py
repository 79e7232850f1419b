"""The default method: a network that marks cell centres."""
