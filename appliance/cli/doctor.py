"""`scopeside doctor`."""


def doctor() -> None:
    """Check cameras, permissions, folders, disk and models."""
