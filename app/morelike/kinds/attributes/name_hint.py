"""A scale's name is its first hint, unless it has a real one or the name is only a placeholder."""

import logging
import re

import numpy as np

from morelike.errors import UserError
from morelike.kinds.attributes.schemas import AttributeSettings
from morelike.library.library import Library
from morelike.library.status import reads_words
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import Catalog

_log = logging.getLogger(__name__)
_PLACEHOLDER = re.compile(
    "[a-z]{1,2}|new|the|test|trial|try|scale|attribute|quality|score|order|rank(ing)?|rating|level"
    "|value|name|untitled|unnamed|default|demo|example|study|copy|foo|bar"
)


def says_something(name: str) -> bool:
    """“scale 2” and “my test” do not. Read as words, they would order pictures by chance."""
    words = "".join(sign if sign.isalpha() else " " for sign in name.lower()).split()
    return not all(map(_PLACEHOLDER.fullmatch, words))


def vector_of(
    library: Library, collection: Collection, catalog: Catalog, settings: AttributeSettings
) -> np.ndarray | None:
    """The `paper` learner keeps to its paper, and a study owes nothing to its name."""
    is_wanted = settings.learner == "auto" and not settings.study and says_something(settings.name)
    if not is_wanted or not reads_words(collection):
        return None
    try:
        # It is cached here, since a collection may have more scales than the encoder remembers.
        return catalog.space.cache.get(
            ("name", settings.name), lambda: library.read_words(collection, settings.name).vector
        )
    except UserError as error:  # A scale needs no words, so it goes on without the text model.
        _log.warning("The name “%s” is not used as a hint: %s", settings.name, error)
        return None
