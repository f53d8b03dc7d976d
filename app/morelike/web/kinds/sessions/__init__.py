"""The routes that only searches have: REST in api.py, and the page in pages.py."""

from typing import Annotated

from morelike.kinds.sessions.session import Session
from morelike.web.context import in_path

TheSession = Annotated[Session, in_path(Session)]
