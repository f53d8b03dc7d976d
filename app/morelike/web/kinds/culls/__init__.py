"""The routes that only culls have: REST in api.py, and the page in pages.py."""

from typing import Annotated

from morelike.kinds.culls.cull import Cull
from morelike.web.context import in_path

TheCull = Annotated[Cull, in_path(Cull)]
