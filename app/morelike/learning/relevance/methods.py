"""The learners and selectors of a search, by the names that users give."""

from morelike.learning.relevance import (
    apal,
    at_random,
    diverse,
    fisher,
    gaussian_process,
    margin,
    one_by_one,
    quire,
    svm,
    top,
    uncertainty,
)
from morelike.learning.relevance.feedback import Learner, Selector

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
