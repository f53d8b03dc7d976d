"""What the pages that ask questions have in common."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel

from morelike.errors import check_choice
from morelike.teaching.options import Options, Taught
from morelike.web.shapes import LONGEST_LIST, Id

TILES = 60

# A page's one choice of method. Each has its words, its learner and its selector.
Methods = Mapping[str, tuple[str, str, str]]


@dataclass(frozen=True)
class Address:
    """A page's state, which its address holds."""

    def query(self, **changes: Any) -> str:
        return "?" + urlencode(asdict(replace(self, **changes)))


class Screen(BaseModel):
    """What every action sends."""

    shown: Id = 0
    method: str = ""

    @property
    def tiles(self) -> int:
        """As many as have been scrolled into the page, so that the reply does not cut them."""
        return min(self.shown, LONGEST_LIST)


def method_of(taught: Taught, methods: Methods) -> str | None:
    chosen = (taught.learner, taught.selector)
    return next((key for key, method in methods.items() if method[1:] == chosen), None)


def options_of(method: str, methods: Methods) -> Options:
    _, learner, selector = methods[check_choice("method", method, methods)]
    return Options(learner=learner, selector=selector)
