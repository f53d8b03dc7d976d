"""The split of a training set: its spellings, its shares, and what it never parts."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morelike.errors import UserError
from morelike.exchange.export.splits import Picture, read_shares, split
from morelike.learning.geometry import preparation
from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.chains import chains_of
from morelike.learning.geometry.space import Block, Space
from morelike.learning.geometry.structure import Cells

SHARES = st.sampled_from(["80,20", "50,50", "99,1", "80,10,10", "70,15,15", "1:1:1"]).map(
    read_shares
)
SEEDS = st.integers(0, 1000)
SIZES = st.lists(st.integers(1, 60), min_size=1, max_size=8)
GROUPS = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=6), max_size=30)


def pictures_of(groups):
    """Each group is the classes of one chain's pictures."""
    return [
        Picture(f"{chain}/{at}.jpg", each, chain)
        for chain, classes in enumerate(groups)
        for at, each in enumerate(classes)
    ]


def singles(sizes):
    return [[each] for each, size in enumerate(sizes) for _ in range(size)]


def counts_by_class(groups, shares, seed=0):
    pictures, counts = pictures_of(groups), defaultdict(Counter)
    part_of = split(pictures, shares, seed, {})
    for picture in pictures:
        counts[picture.class_index][list(shares)[part_of[picture.chain]]] += 1
    return counts


def worst_gap(counts, shares):
    whole = sum(shares.values())
    return max(abs(counts[part] - counts.total() * share / whole) for part, share in shares.items())


@pytest.mark.parametrize(
    ("spellings", "shares"),
    [
        (["80,20", "80/20", "80 20", "80-20", "80%, 20 %", ".8;.2", "4:1", "80,0,20"], (4, 0, 1)),
        (["80,10,10", " 0.8, 0.1, 0.1 ", "8:1:1", "80 / 10 / 10", "(80, 10, 10)"], (8, 1, 1)),
        (["70,20,10", "0.7,0.2,0.1"], (7, 2, 1)),
        (["87.5,12.5,0"], (7, 1, 0)),
    ],
)
def test_the_usual_spellings_of_a_split_are_read(spellings, shares):
    wanted = {part: n for part, n in zip(("train", "val", "test"), shares, strict=True) if n}
    assert [read_shares(each) for each in spellings] == [wanted] * len(spellings)


def test_any_other_split_is_refused_with_its_fault():
    for cause, spellings in {
        "two or three numbers": ["80", "0.2", "25,25,25,25", "80,-20", "a,b", "nan,1", "80,20,"],
        "adds up to": ["80,30", "8,2", "0.8,20", "0.8%,0.2%", "80%:30%"],
        "nothing to train on": ["0,100", "0:0"],
    }.items():
        for spelling in spellings:
            with pytest.raises(UserError, match=cause):
                read_shares(spelling)


@given(SIZES, SHARES, SEEDS)
def test_each_class_has_its_shares_to_a_picture_and_is_in_every_part(sizes, shares, seed):
    for counts in counts_by_class(singles(sizes), shares, seed).values():
        assert counts["train"] and len(counts) == min(counts.total(), len(shares))
        if counts.total() * min(shares.values()) >= sum(shares.values()):
            assert worst_gap(counts, shares) < 1


@pytest.mark.parametrize(("text", "size"), [("80,20", 7), ("80,10,10", 14)])
def test_the_rounding_of_many_small_classes_does_not_add_up(text, size):
    counts = counts_by_class(singles([size] * 50), shares := read_shares(text))
    assert worst_gap(sum(counts.values(), Counter()), shares) == 0


@given(GROUPS, SHARES, SEEDS)
def test_groups_even_across_classes_leave_the_shares_exact_beside_single_pictures(
    groups, shares, seed
):
    for counts in counts_by_class(groups + singles([100] * 4), shares, seed).values():
        assert worst_gap(counts, shares) < 1


@pytest.mark.parametrize(
    ("sizes", "text", "wanted"),
    [
        ([3, 3, 2, 2, 2], "50,50", [6, 6]),
        ([25, *[1] * 75], "80,20", [80, 20]),
        ([90, *[1] * 10], "80,10,10", [90, 5, 5]),
        ([10, 10], "80,20", [10, 10]),
        ([10], "20,80", [10, 0]),
    ],
)
def test_large_groups_come_as_near_to_the_shares_as_they_can(sizes, text, wanted):
    for seed in range(20):
        counts = counts_by_class([[0] * size for size in sizes], shares := read_shares(text), seed)
        assert [counts[0][part] for part in shares] == wanted


@given(GROUPS, SHARES, SEEDS, st.randoms())
def test_neither_the_order_nor_the_numbers_of_the_chains_matter(groups, shares, seed, random):
    pictures = pictures_of(groups)
    others = [each._replace(chain=-each.chain) for each in random.sample(pictures, len(pictures))]
    assert split(pictures, shares, seed, {}) == {
        -c: p for c, p in split(others, shares, seed, {}).items()
    }


def test_the_seed_decides_and_a_few_more_pictures_move_few_others():
    def tested(pictures, seed):
        parts = split(pictures_of(singles([pictures])), read_shares("80,20"), seed, {})
        return {chain for chain, part in parts.items() if part == 1}

    assert len(tested(500, 1) & tested(500, 2)) < 35
    assert len(tested(500, 1) & tested(510, 1)) >= 95


@pytest.mark.parametrize("has_cells", [False, True])
def test_a_chain_of_near_duplicates_is_whole_though_its_ends_are_far_apart(has_cells):
    vectors = np.random.default_rng(0).normal(size=(400, 64)).astype(np.float32)
    angles = np.arange(8)[:, None] * 0.2  # Neighbours have a cosine of .98, and the ends of .17.
    vectors[:8] = np.cos(angles) * vectors[0] + np.sin(angles) * vectors[1]
    structure = preparation.prepare(vectors, rows := np.arange(len(vectors)))
    assert len(set(structure.twins[:8])) > 2
    if has_cells:
        centres = structure.points[::50]
        homes = (structure.points.unit @ centres.unit.T).argmax(axis=1)[:-20]
        structure = replace(structure, cells=Cells(np.zeros(9, int), centres, homes))
    space = Space(structure, [Block.of("all", structure.points)], rows, Cache())
    chains = chains_of(space, rows, structure.twins, 0.96)
    assert len(set(chains[:8])) == 1 and len(set(chains)) == 393
