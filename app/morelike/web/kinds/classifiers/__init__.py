"""The routes that only classes have: REST in api.py, and the page in pages.py."""

from typing import Annotated

from morelike.kinds.classifiers.classifier import Classifier
from morelike.web.context import in_path

TheClassifier = Annotated[Classifier, in_path(Classifier)]
