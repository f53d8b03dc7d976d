"""The routes that only taggers have: REST in api.py, and the page in pages.py."""

from typing import Annotated

from morelike.kinds.taggers.tagger import Tagger
from morelike.web.context import in_path

TheTagger = Annotated[Tagger, in_path(Tagger)]
