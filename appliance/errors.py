"""The errors that reach a person. Each message names the cause and, where it can, the cure."""


class ScopesideError(Exception):
    """Something that a person can mend; shown without a traceback."""


class RefusalError(ScopesideError):
    """An input is unusable. The next one can still be analysed."""


class UsageError(ScopesideError):
    """A setting, name or option is wrong."""


class NotFoundError(ScopesideError):
    """What was asked for is not stored."""


class ConflictError(ScopesideError):
    """A change was not made, because its subject is signed or someone else has changed it."""
