"""The learners and selectors of an attribute, by the names that users give."""

from morelike.learning.ordering import graph_ranker, ranking_svm
from morelike.learning.ordering.ranker import Learner, Selector
from morelike.learning.ordering.selectors import (
    at_random,
    degal,
    egl_kba,
    entropy_qbc,
    ms_kba,
    mvs_kba,
    variance,
)
from morelike.learning.ordering.selectors.selector_adapter import selector_from

LEARNERS: dict[str, Learner] = {"auto": graph_ranker.learn, "paper": ranking_svm.learn}
SELECTORS: dict[str, Selector] = {
    "auto": Selector(variance.pictures, variance.pairs),
    "degal": selector_from(degal.choose),
    "mvs-kba": selector_from(mvs_kba.choose),
    "ms-kba": selector_from(ms_kba.choose),
    "entropy-qbc": selector_from(entropy_qbc.choose),
    "egl-kba": selector_from(egl_kba.choose),
    "random": Selector(at_random.pictures, at_random.pairs),
}
DEFAULT_SELECTORS = {"auto": "auto", "paper": "degal"}
