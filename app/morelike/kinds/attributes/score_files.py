"""An attribute's scores as a table, and an account of how they were made, for a paper."""

import textwrap
from collections.abc import Sequence
from statistics import median

import numpy as np

from morelike import __version__
from morelike.errors import Conflict
from morelike.exchange.export import formats
from morelike.exchange.export.contents import Export
from morelike.exchange.export.formats import Download
from morelike.judges.judges import Judge, judges_of
from morelike.kinds.attributes import scores, votes_alone
from morelike.kinds.attributes.attribute import COMPARISON, Attribute
from morelike.kinds.attributes.scores import By, Interval, Summary
from morelike.learning.ordering.study.gaussians import MOST_EXACT
from morelike.library import images
from morelike.library.tables import Image
from morelike.names import counted

_FIGURES = ("score", "low", "high")
_REFERENCES = """\
Chu, W., and Ghahramani, Z. (2005). Preference learning with Gaussian processes. Proceedings of \
the 22nd International Conference on Machine Learning, 137–144.
Glenn, W. A., and David, H. A. (1960). Ties in paired-comparison experiments using a modified \
Thurstone-Mosteller model. Biometrics, 16(1).
MacKay, D. J. C. (1992). Bayesian interpolation. Neural Computation, 4(3), 415–447.
Minka, T. P. (2001). Expectation propagation for approximate Bayesian inference. Proceedings of \
the 17th Conference on Uncertainty in Artificial Intelligence, 362–369.
Thurstone, L. L. (1927). A law of comparative judgment. Psychological Review, 34(4), 273–286."""


def table(
    attribute: Attribute, scope: str, by: By, interval: Interval, *, for_excel: bool
) -> Download:
    """The unmarked columns are all of one score: that of `by` or, in a study, the votes'."""
    reported: By = "votes" if attribute.settings.study else by
    found = scores.table(attribute.order_of(scope), reported, interval=interval)
    at = np.argsort(found.ranks if by == reported else -found.learned[:, 0], kind="stable")
    learned, votes_only = (each[at].round(6) for each in (found.learned, found.votes_only))
    votes_only = np.where(found.comparisons[at, None] > 0, votes_only, np.array(None))

    def figures(prefix: str, estimates: np.ndarray) -> dict[str, list[float | None]]:
        return {prefix + name: estimates[:, n].tolist() for n, name in enumerate(_FIGURES)}

    (paths,) = images.fields_of(attribute.snapshot.db, found.image_ids[at].tolist(), Image.path)
    columns: dict[str, Sequence[object]] = {
        "path": paths,
        "rank": found.ranks[at].tolist(),
        **figures("", votes_only if reported == "votes" else learned),
        "comparisons": found.comparisons[at].tolist(),
        **figures("votes_only_", votes_only),
        "apart_from_next": [*map({True: "yes", False: "no"}.get, found.apart_from_next[at])],
        **figures("learned_", learned),
    }
    export = Export(
        attribute.title, "scores", attribute.collection, {}, columns, for_excel=for_excel
    )
    return formats.download(export, "csv")


def method(attribute: Attribute, interval: Interval) -> Download:
    summary = scores.table(attribute.fit, limit=0).summary
    if not summary.votes or summary.noise is None:
        raise Conflict(f"“{attribute.title}” has no comparisons to describe. Answer some pairs.")
    paragraphs = [
        f"Method: pairwise comparisons of which picture is more “{attribute.title}”",
        _data(attribute, summary),
        _judges(attribute),
        _pairs(attribute),
        _votes_alone(attribute, summary, interval),
        _learned(attribute),
        "References",
        *_REFERENCES.splitlines(),
    ]
    text = "\n\n".join(textwrap.fill(paragraph, 100) for paragraph in paragraphs) + "\n"
    name = formats.file_stem(f"{attribute.title} method") + ".txt"
    return Download(name, "text/plain", iter([text.encode()]))


def _data(attribute: Attribute, summary: Summary) -> str:
    order = attribute.fit
    votes = order.counted(grades=False)
    judges, pairs = {vote.annotator for vote in votes}, {vote.question for vote in votes}
    sentences = [
        f"{counted(len(order.distinct_ids), 'picture')} were scored with morelike {__version__}.",
        f"{counted(len(judges), 'judge')} gave {counted(len(votes), 'vote')} on "
        f"{counted(len(pairs), 'different pair')}; {sum(not vote.value for vote in votes):,} of "
        "the votes said “the same”. Each judge's latest answer to a pair counts as one trial.",
        f"Each picture was in {summary.fewest_comparisons:,} to {summary.most_comparisons:,} "
        "comparisons.",
    ]
    if summary.connected:
        sentences.append("The comparisons form one connected graph.")
    if summary.never_compared:
        sentences.append(f"Never compared: {counted(summary.never_compared, 'picture')}.")
    if summary.groups > 1:
        sentences.append(
            f"The comparisons form {summary.groups:,} groups that no vote joins, so differences "
            "between groups rest on the prior, and not on votes."
        )
    return " ".join(sentences)


def _left_out(attribute: Attribute, judges: Sequence[Judge]) -> str:
    order, aside = attribute.fit, [judge for judge in judges if judge.set_aside]
    skips = sum(answer.value is None for answer in COMPARISON.among(order.answers))
    theirs = sum(judge.answers for judge in aside)
    singles = len(COMPARISON.among(order.set_aside)) - theirs
    parts = [
        skips and counted(skips, "skip"),
        theirs and f"{counted(len(aside), 'judge')} set aside, with {counted(theirs, 'answer')}",
        singles and f"{counted(singles, 'single vote')} set aside",
    ]
    listed = "; ".join(part for part in parts if part) or "nothing"
    return f"Left out: {listed}." + (" [Give the reasons.]" if theirs or singles else "")


def _judges(attribute: Attribute) -> str:
    """Who and what was left out, and how the judges who count answered."""
    everyone = judges_of(attribute, COMPARISON)
    judges = [judge for judge in everyone if not judge.set_aside]
    sentences = [_left_out(attribute, everyone)]
    if compared := sum(judge.compared for judge in judges):
        agreed = sum(judge.compared * (judge.agreement or 0) for judge in judges)
        sentences.append(
            "Each judge's votes were checked against scores fitted without that judge, weighted by "
            f"how sure those scores were of the pair: on average {agreed / compared:.0%} agreed, "
            "where chance gives 50%."
        )
    if repeats := sum(judge.repeats for judge in judges):
        alike = sum(judge.repeats * (judge.consistency or 0) for judge in judges)
        sentences.append(
            f"Judges answered {counted(repeats, 'pair')} a second time, with the sides swapped, "
            f"and gave the same answer to {alike / repeats:.0%}. Only first answers were scored."
        )
    if sides := [judge.sides for judge in judges if judge.sides]:
        left, right = sum(each.left for each in sides), sum(each.right for each in sides)
        sentences.append(
            f"The left or upper picture won {left / (left + right):.0%} of the choices."
        )
    if times := [vote.seconds for vote in attribute.fit.counted(grades=False) if vote.seconds]:
        timed = counted(len(times), "timed vote")
        sentences.append(f"The median time was {median(times):.1f} s, of {timed}.")
    return " ".join(sentences)


def _pairs(attribute: Attribute) -> str:
    """It gives the present settings. Answers from elsewhere cannot be told from the others."""
    design, selector = attribute.settings.study, attribute.settings.selector
    if design is None and selector == "random":
        how = "Pairs were drawn at random."
    elif design is None:
        how = (
            "Pairs were chosen by a model that saw the pictures, and not by a balanced design. "
            "With such pairs, the intervals from the votes alone tend to be too wide."
        )
    elif design.all_pairs:
        how = "The design was all pairs, in a random order that showed the pictures equally often."
    else:
        how = (
            "Pairs were chosen adaptively, from the votes alone. The least shown picture was "
            "paired with one shown about as often: from another part of the comparison graph "
            "while there were several, and the most informative one or, now and then, a random one."
        )
    return f"{how} [Amend this if answers were imported, or given under other settings.]"


def _votes_alone(attribute: Attribute, summary: Summary, interval: Interval) -> str:
    text = (
        "Scores from the votes alone follow Thurstone's (1927) case V, with a margin for ties "
        "(Glenn and David, 1960) and a Gaussian prior. The posterior was approximated by "
        "expectation propagation (Minka, 2001), and the prior's variance was estimated from the "
        "votes, under a weak prior of its own (MacKay, 1992). "
        "All judges were taken to share one scale and one level of noise. "
        "Scores are posterior means, in a unit in which the pictures' true scores have a mean of "
        "0 and a standard deviation of 1. In that unit, the noise in a judge's view of a "
        f"difference was estimated at {summary.noise:.2f}. Intervals are {interval}% credible "
        f"intervals. Two neighbours are told apart if the {interval}% interval of their difference "
        "excludes 0, with no correction for the number of such tests."
    )
    if len(votes_alone.fitted(attribute.fit).pictures) > MOST_EXACT:
        text += " Variances were approximated by message passing, and covariances left out."
    return text


def _learned(attribute: Attribute) -> str:
    vectors = f"{attribute.collection.encoder or 'imported'} vectors"
    if (looks := attribute.fit.judgements.looks) and attribute.settings.learner == "auto":
        layers = ", statistics of the encoder's early layers" if looks.groups else ""
        vectors += f"{layers} and plain measures such as sharpness and brightness"
    model = (
        f"the same model with a Gaussian process prior on the pictures' {vectors} (Chu and "
        "Ghahramani, 2005), so that pictures which look alike share evidence"
    )
    text = f"The learned scores come from {model}."
    if not attribute.settings.study:
        text = (
            f"The learned scores come from a ranker trained on the {vectors}. Their intervals "
            f"come from {model}, and are widened where the two disagree."
        )
    if grades := len(attribute.fit.counted(grades=True)):
        text += f" They also use {counted(grades, 'grade')}."
    if attribute.fit.hint is not None:
        words = "the attribute's name" if attribute.fit.is_name else "a hint"
        text += f" They also use {words}, read as words."
    return f"{text} They are a model's estimates, and do not rest on the votes alone."
