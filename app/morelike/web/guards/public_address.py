"""Whether anyone on another computer can open a link that this server gives out."""

from fastapi import Request

from morelike.settings import Settings
from morelike.web.guards.access import is_loopback, without_port


def warning(request: Request, settings: Settings) -> str | None:
    """Why a link can work only on this computer, or None if it may work on others."""
    if settings.token is None:
        return (
            "Links work only on this computer, because the server lets no other in. Start it with "
            "--host 0.0.0.0, or behind a proxy with MORELIKE_TOKEN set. Then set "
            "MORELIKE_PUBLIC_URL to the address at which colleagues reach it."
        )
    host = request.headers.get("x-forwarded-host") or request.headers.get("host", "")
    name = without_port(settings.public_url.split("/")[2] if settings.public_url else host).lower()
    if is_loopback(name) or name in ("0.0.0.0", "[::]") or name.endswith(".localhost"):
        return (
            f"A link to {name} works only on this computer. Set MORELIKE_PUBLIC_URL to the "
            "address at which colleagues reach the server."
        )
    return None
