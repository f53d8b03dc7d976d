"""The learners and selectors of a search, by the names that users give."""

from morelike.learning.relevance import gaussian_process, svm
from morelike.learning.relevance.feedback import Learner, Selector
from morelike.learning.relevance.selectors import (
    apal,
    at_random,
    diverse,
    fisher,
    margin,
    one_by_one,
    quire,
    top,
    uncertainty,
)

LEARNERS: dict[str, Learner] = {"auto": gaussian_process.learn, "paper": svm.learn}
SELECTORS: dict[str, Selector] = {
    "auto": uncertainty.select,
    "apal": apal.select,
    "top": top.select,
    "margin": margin.select,
    "diverse": diverse.select,
    "fisher": fisher.select,
    "quire": quire.select,
    "one-by-one": one_by_one.select,
    "random": at_random.select,
}
DEFAULT_SELECTORS = {"auto": "auto", "paper": "apal"}
