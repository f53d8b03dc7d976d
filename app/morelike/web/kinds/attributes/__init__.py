"""The routes that only scales have: REST in api.py, and the page in pages.py."""

from typing import Annotated

from morelike.kinds.attributes.attribute import Attribute
from morelike.web.context import in_path

TheAttribute = Annotated[Attribute, in_path(Attribute)]
