"""`scopeside verify`."""


def verify() -> None:
    """Check the stored images against their hashes."""
