"""Turns every fault into the API's one error shape, or a notice on the page."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from morelike.errors import TooLarge, Unavailable, UserError, explain
from morelike.web.prefix import own_path
from morelike.web.templating import is_partial, render

_FAULTS_NAMED = 3
# For pages, in place of pydantic's own words for the faults that a person can type.
_RULES = {
    "missing": "is missing",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number",
    "greater_than_equal": "must be {ge:,} or more",
    "less_than_equal": "is too large",
    "string_too_long": "may have up to {max_length:,} characters",
}


def install(app: FastAPI) -> None:
    for kind in (UserError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, reply_to)


def reply_to(request: Request, error: Exception) -> Response:
    status, code, message = _describe(request, error)
    # The message may quote input that is not valid Unicode.
    message = message.encode(errors="backslashreplace").decode()
    response: Response
    if _is_for_the_api(request):
        response = JSONResponse({"error": {"code": code, "message": message}})
    elif is_partial(request):
        response = render("parts/notice.html", message=message)
    else:
        response = render(
            "error.html",
            title="There is nothing here" if status == 404 else "That did not work",
            message=message,
            guest=own_path(request.scope).startswith("/answer/"),
        )
    response.status_code = status
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _is_for_the_api(request: Request) -> bool:
    return own_path(request.scope).startswith("/api/")


def _describe(request: Request, error: Exception) -> tuple[int, str, str]:
    match error:
        case UserError():
            return error.status, error.code, str(error)
        case RequestValidationError():
            return _describe_invalid(error, is_for_people=not _is_for_the_api(request))
        case HTTPException(status_code=404 | 405):
            code = "not_found" if error.status_code == 404 else "method_not_allowed"
            route = f"{request.method} {request.url.path}"
            return error.status_code, code, f"There is no {route}. /docs lists the API's routes."
        case HTTPException(status_code=413):
            return TooLarge.status, TooLarge.code, error.detail
        case HTTPException():
            return UserError.status, UserError.code, f"The request cannot be read: {error.detail}."
        case OSError():
            message = f"A file could not be read or written ({explain(error)}). Check the disk."
            return Unavailable.status, Unavailable.code, message
    return 500, "internal", "morelike met a fault of its own. The server's log has the details."


def _describe_invalid(
    error: RequestValidationError, *, is_for_people: bool
) -> tuple[int, str, str]:
    sentences = []
    for fault in error.errors()[:_FAULTS_NAMED]:
        source, *inside = fault["loc"]
        place = ".".join(map(str, inside))[:100] or source
        if source == "path":
            return 404, "not_found", f"The {place} in the address must be a whole number."
        if is_for_people:
            rule = _RULES.get(fault["type"], "cannot be used").format(**fault.get("ctx", {}))
            field = str(inside[0] if inside else source).replace("_", " ")
            sentences.append(f"The value for “{field}” {rule}. Correct it, and try again.")
        elif fault["type"] == "json_invalid":
            sentences.append(f"The body is not valid JSON, at character {place}.")
        elif source == "body" and not inside:
            sentences.append("The body must be a JSON object, sent as application/json.")
        elif fault["type"] == "extra_forbidden":
            sentences.append(f"{place} is not a known field. Leave it out.")
        else:
            sentences.append(f"{place}: {fault['msg']}.")
    return UserError.status, UserError.code, " ".join(dict.fromkeys(sentences))
