"""`scopeside backup`."""


def backup() -> None:
    """Copy a data folder, while the daemon runs or not."""
