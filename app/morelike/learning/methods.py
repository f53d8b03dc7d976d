"""The learners and selectors of a search, by the names that users give."""

from morelike.learning import apal, doubt, gaussian_process, svm, top
from morelike.learning.feedback import Learner, Selector

LEARNERS: dict[str, Learner] = {"auto": gaussian_process.learn, "paper": svm.learn}
SELECTORS: dict[str, Selector] = {"auto": doubt.select, "apal": apal.select, "top": top.select}
DEFAULT_SELECTORS = {"auto": "auto", "paper": "apal"}
