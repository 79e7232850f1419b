"""File names made from what people typed."""

import re

_LONGEST = 150  # bytes; file systems allow 255 for the whole name


def safe_name(text: str) -> str:
    """Valid on Windows too, and never a path."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", text).encode()[:_LONGEST].decode(errors="ignore")
