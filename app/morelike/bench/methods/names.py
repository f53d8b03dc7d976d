"""The methods that a benchmark can name. Those that users are not offered exist only in here."""

import importlib.util
from collections.abc import Mapping
from functools import partial

from morelike.bench.methods import own_selector
from morelike.errors import UserError, check_choice
from morelike.learning.ordering import methods as orders
from morelike.learning.ordering.selectors import degal
from morelike.learning.ordering.selectors.selector_adapter import selector_from
from morelike.learning.relevance import gaussian_process, recommend
from morelike.learning.relevance import methods as searches
from morelike.learning.relevance.selectors import uncertainty
from morelike.teaching.settings import Changes

NO_FEEDBACK = "no-feedback"
PLAIN = "plain"  # The defaults under another name, which gets no vocabulary and no second looks.
# These pick pictures by their true classes, so the simulated user does it, and no selector.
PEEKING = ("balanced-random", "random-c")
RIVALS = {"average-vector": recommend.average_vector, "best-score": recommend.best_score}
ACTIVEML = "scikit-activeml"


def search_options(method: str) -> Changes:
    """`method` is SELECTOR or LEARNER/SELECTOR, or one of the rivals."""
    if method in (*RIVALS, NO_FEEDBACK):
        learner = "average-vector" if method == NO_FEEDBACK else method
        searches.LEARNERS[learner], searches.DEFAULT_SELECTORS[learner] = RIVALS[learner], "top"
        return {"learner": learner, "selector": "top"}
    if method == PLAIN:
        searches.LEARNERS[PLAIN], searches.SELECTORS[PLAIN] = (
            gaussian_process.learn,
            uncertainty.select,
        )
        searches.DEFAULT_SELECTORS[PLAIN] = PLAIN
        return {"learner": PLAIN, "selector": PLAIN}
    learner, selector = _split(method, with_auto=("auto", "top", ACTIVEML))
    if selector == ACTIVEML:
        require_extra("skactiveml", ACTIVEML)
        selector = "morelike.bench.methods.activeml:select"
    if ":" in selector:
        searches.SELECTORS[selector] = own_selector.for_searches(selector)
    check_choice("method", selector, [*searches.SELECTORS, *RIVALS, NO_FEEDBACK, PLAIN, ACTIVEML])
    return {"learner": learner, "selector": selector}


def order_options(method: str, degal_settings: Mapping[str, float] = {}) -> Changes:
    learner, selector = _split(method, with_auto=("auto",))
    if ":" in selector:
        orders.SELECTORS[selector] = own_selector.for_orders(selector)
    check_choice("method", selector, [*orders.SELECTORS, *PEEKING])
    if degal_settings:
        selector = f"degal {degal_settings}"
        alpha, kappa = (
            {"alpha": degal.ALPHA, "kappa": degal.KAPPA} | dict(degal_settings)
        ).values()
        choose = partial(degal.choose, alpha=alpha, kappa=int(kappa))
        orders.SELECTORS[selector] = selector_from(choose)
    return {"learner": learner, "selector": "random" if selector in PEEKING else selector}


def require_extra(module: str, name: str, other_way: str = "") -> None:
    if importlib.util.find_spec(module) is None:
        raise UserError(f"{name} is not installed. Install morelike's bench extra{other_way}.")


def _split(method: str, with_auto: tuple[str, ...]) -> tuple[str, str]:
    """A paper's selector goes with the paper's learner, unless another is named."""
    learner, _, selector = method.rpartition("/")
    learner = learner or ("auto" if selector in with_auto or ":" in selector else "paper")
    if (learner, selector) == ("paper", "auto"):
        raise UserError("The auto selector needs the auto learner. Use --method auto.")
    return check_choice("learner", learner, ("auto", "paper")), selector
