"""Faults that the user can fix. Each message names the cause and the way out."""

from collections.abc import Collection


class UserError(Exception):
    status, code = 422, "invalid"


class Unauthorized(UserError):
    status, code = 401, "unauthorized"


class Forbidden(UserError):
    status, code = 403, "forbidden"


class NotFound(UserError):
    status, code = 404, "not_found"


class Conflict(UserError):
    status, code = 409, "conflict"


class TooLarge(UserError):
    status, code = 413, "too_large"


class Unavailable(UserError):
    """Something that may pass, such as a missing network or an unplugged drive."""

    status, code = 503, "unavailable"


def check_choice(kind: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise UserError(f"There is no {kind} {name!r}. Choose one of {', '.join(choices)}.")
    return name


def explain(error: OSError) -> str:
    """The system's reason for a failed read or write, without its error number."""
    return error.strerror or str(error)
