"""Gives every picture of a cull its verdict: the user's own, an editor's, or a guess."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from morelike.kinds.culls import merit, originals
from morelike.kinds.culls.frames import Frames
from morelike.kinds.culls.schemas import KEEP, NO_STARS, REJECT, SPARE, CullSettings, Label
from morelike.learning.frames import faults, taste
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import NO_ROW
from morelike.selection.snapshot import Snapshot

FAULTS = (*faults.NAMES, "rejected in an editor")
_UNANSWERED = -1
_MOST_PAIRS = 400  # The latest. A taste has few parts, and may change during a shoot.
# In a long burst, a keeper says little about the frames that were never in the running.
_RIVALS = 4


@dataclass(frozen=True)
class Verdicts:
    """Each array has an entry for each of the frames."""

    frames: Frames
    verdicts: np.ndarray
    stars: np.ndarray
    is_answered: np.ndarray
    is_held: np.ndarray  # It is kept whichever other frame is.
    scores: np.ndarray  # Within its stack.
    doubt: np.ndarray  # Of its stack, before any answer, so that the stacks keep their order.
    faults: np.ndarray  # (n, FAULTS), bool
    is_bracket: np.ndarray
    is_measured: np.ndarray
    overall: np.ndarray  # Among all the keepers.
    lessons: np.ndarray | None = None  # A preferred frame's features, less those of the other.


def of_bursts(
    snapshot: Snapshot,
    collection: Collection,
    frames: Frames,
    settings: CullSettings,
    labels: Mapping[int, Label],
) -> Verdicts:
    given, stars, turns = _given(frames, labels)
    known = merit.measured(snapshot, collection, frames)
    is_open = (given == _UNANSWERED) & ~frames.is_rejected
    # darktable gives every picture one star as it imports it, so one star for all says nothing.
    is_chosen = (frames.stars > np.minimum(-frames.most(-frames.stars), 1)) | frames.is_picked
    is_chosen &= ~(_has_a_keepers_marks(frames) & frames.most(given == KEEP))
    is_lone = frames.sizes == 1
    is_held = is_open & (is_chosen | known.is_bracket | (is_lone & (frames.stars > 0)))

    usual = known.scores(np.array(settings.taste or taste.USUAL))
    is_rival = ~(is_held | known.is_bracket | known.is_lesser_copy)
    pairs = _comparisons(frames, given, turns, usual, is_rival)
    learnt = merit.learnt(frames, known, pairs, settings.taste)

    found = faults.found(known.features, learnt.weights) & known.could_reject
    is_spoilt = known.is_beyond_dispute.any(axis=1) | known.is_lesser_copy
    is_kept = (given == KEEP) | is_held
    is_kept |= frames.is_best(learnt.scores, is_open & ~is_spoilt & ~frames.most(is_kept))
    # A burst that is spoilt all through may still be the only record of its moment.
    is_kept |= frames.is_best(learnt.scores, is_open & ~is_lone & ~frames.most(is_kept))
    found |= known.is_beyond_dispute
    found = np.column_stack([found, frames.is_rejected & ~found.any(axis=1)])
    guesses = np.select([is_kept, found.any(axis=1)], [KEEP, REJECT], SPARE)
    verdicts = np.where(given == _UNANSWERED, guesses, given)
    stars = np.where(is_open & ~is_kept & _has_a_keepers_marks(frames), NO_STARS, stars)

    rivals = np.where(frames.is_rejected, -np.inf, usual)
    runner_up = frames.most(np.where(frames.is_best(usual, ~frames.is_rejected), -np.inf, rivals))
    lead = frames.most(usual) - runner_up
    is_settled = is_lone | frames.most(is_chosen | known.is_bracket)
    return Verdicts(
        frames,
        verdicts,
        stars,
        given != _UNANSWERED,
        is_held,
        learnt.scores,
        np.where(is_settled, 0, 1 / (1 + lead)),
        found & (verdicts == REJECT)[:, None],
        known.is_bracket,
        known.is_known,
        known.alone + learnt.liking,
        known.differences(pairs),
    )


def of_copies(
    snapshot: Snapshot, collection: Collection, frames: Frames, labels: Mapping[int, Label]
) -> Verdicts:
    given, stars, turns = _given(frames, labels)
    known = originals.originality(snapshot.db, collection, frames)
    none = np.zeros(len(given), bool)
    scores = known.scores(_comparisons(frames, given, turns, known.grade + known.tie, ~none))
    is_kept = given == KEEP
    # A copy is spare only while another is kept. If that one has gone, this one takes its place.
    # The same holds among those that have one RAW file or clip, which a bare copy cannot replace.
    sets = np.column_stack([frames.stacks, known.beside])
    _, firsts, which = np.unique(sets, return_index=True, return_inverse=True, axis=0)
    for stacks, members in (
        (frames, ~none),
        (replace(frames, stacks=firsts[which]), known.beside > 0),
    ):
        for among in (given == _UNANSWERED, given == SPARE):
            is_kept |= stacks.is_best(scores, members & among & ~stacks.most(is_kept))
    verdicts = np.select([is_kept, given == REJECT], [KEEP, REJECT], SPARE)
    rows = frames.catalog.rows_of(frames.ids)
    differ = frames.most(rows) != -frames.most(-rows)
    return Verdicts(
        frames,
        verdicts,
        stars,
        given == verdicts,
        none,
        scores,
        differ.astype(float),
        np.zeros((len(given), len(FAULTS)), bool),
        none,
        ~none,
        scores,
    )


def _given(frames: Frames, labels: Mapping[int, Label]) -> tuple[np.ndarray, ...]:
    """Each picture's answered verdict, its stars, and how late it was answered."""
    places = frames.places([*labels])
    said = np.array([*labels.values()], int).reshape(-1, 2)[places != NO_ROW]
    given, own, turns = np.full((3, len(frames.ids)), _UNANSWERED)
    places = places[places != NO_ROW]
    given[places], own[places], turns[places] = said[:, 0], said[:, 1], np.arange(len(places))
    was_a_keepers = (given > KEEP) & _has_a_keepers_marks(frames)
    return given, np.where((own == NO_STARS) & ~was_a_keepers, frames.stars, own), turns


def _has_a_keepers_marks(frames: Frames) -> np.ndarray:
    """An export gives a keeper one star with its flag. They give way to the user's later choice."""
    return frames.is_picked & (frames.stars == 1)


def _comparisons(
    frames: Frames, given: np.ndarray, turns: np.ndarray, usual: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """(n, 2): a frame that the user has kept, or left standing, and one that it has beaten."""
    is_kept, is_open = among & (given == KEEP), among & (given == _UNANSWERED)
    has_keeper = frames.most(is_kept)
    won = frames.is_best(usual, np.where(has_keeper, is_kept, is_open))
    winners = np.full(len(given), NO_ROW)
    winners[frames.stacks[won]] = np.flatnonzero(won)
    losers = np.flatnonzero(among & (given > KEEP) | (is_open & has_keeper))
    losers = losers[winners[frames.stacks[losers]] != NO_ROW]
    latest = frames.most(turns)[losers]
    losers, latest = losers[order := np.lexsort([-usual[losers], -latest])], latest[order]
    rank = np.arange(len(losers)) - np.searchsorted(-latest, -latest)
    losers = losers[rank < _RIVALS][:_MOST_PAIRS]
    return np.column_stack([winners[frames.stacks[losers]], losers])
