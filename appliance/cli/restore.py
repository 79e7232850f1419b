"""`scopeside restore`."""


def restore() -> None:
    """Make a data folder from a backup."""
