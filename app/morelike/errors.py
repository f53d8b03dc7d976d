"""Faults that the user can fix. Each message names the cause and the way out."""

from collections.abc import Collection


class UserError(Exception):
    status = 422
    code = "invalid"


class Unauthorized(UserError):
    status = 401
    code = "unauthorized"


class Forbidden(UserError):
    status = 403
    code = "forbidden"


class NotFound(UserError):
    status = 404
    code = "not_found"


class Conflict(UserError):
    status = 409
    code = "conflict"


class TooLarge(UserError):
    status = 413
    code = "too_large"


class Unavailable(UserError):
    """Something that may pass, such as a missing network or an unplugged drive."""

    status = 503
    code = "unavailable"


def check_choice(kind: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise UserError(f"There is no {kind} {name!r}. Choose one of {', '.join(choices)}.")
    return name


def explain(error: OSError) -> str:
    """The system's reason for a failed read or write, without its error number."""
    return error.strerror or str(error)
