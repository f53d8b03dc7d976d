"""The Gaussian belief about k scores, given Gaussian evidence about m of their differences.

A score is a term of the picture's own, plus a weighted sum of its r features. The weights have a
prior variance of 1, and `Prior` scales the two parts. With no features, scores are independent
beforehand. `Exact` takes time in k³. `Sparse` takes time in m, and approximates the variances.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.ordering.study.votes import components

MOST_EXACT = 200  # Pictures.
_PASSES = 3  # Of messages, for each belief. They carry on from those of the belief before.


@dataclass(frozen=True)
class Prior:
    own: float  # The variance of a picture's own term.
    shared: float  # The factor of the variance that the features give.


@dataclass(frozen=True)
class Belief:
    means: np.ndarray  # (k,)
    variances: np.ndarray  # (k,)
    covariance: np.ndarray | None  # (k, k). None where the scores are taken to be independent.
    pair_variances: np.ndarray  # (m,), of the differences
    own_terms: np.ndarray  # (k,): their means, in prior deviations
    own_known: float  # The share of an own term's variance that is gone, summed over the pictures.
    weights: np.ndarray  # (r,): their means
    weights_known: np.ndarray  # (r, r): their covariance is the identity less this

    @property
    def nbytes(self) -> int:
        return sum(getattr(part, "nbytes", 0) for part in vars(self).values())


class Exact:
    def __init__(self, ends: np.ndarray, features: np.ndarray) -> None:
        """The shapes are (m, 2), of indices of the pictures, and (k, r)."""
        self._ends, self._features, self._kernel = ends, features, features @ features.T

    def belief(self, prior: Prior, precisions: np.ndarray, pulls: np.ndarray) -> Belief:
        """Each difference is observed as `pulls` / `precisions`, with that precision."""
        (a, b), features, size = self._ends.T, self._features, len(self._features)
        links = np.bincount(a * size + b, precisions, size * size).reshape(size, size)
        links = links + links.T
        evidence = np.diag(links.sum(axis=1)) - links
        before = prior.own * np.eye(size) + prior.shared * self._kernel
        inverse = np.linalg.inv(np.eye(size) + evidence @ before)
        covariance, known = before @ inverse, inverse @ evidence
        forces = inverse @ _net(self._ends, pulls, size)
        variances = covariance.diagonal()
        return Belief(
            before @ forces,
            variances,
            covariance,
            variances[a] + variances[b] - 2 * covariance[a, b],
            np.sqrt(prior.own) * forces,
            prior.own * known.trace(),
            np.sqrt(prior.shared) * forces @ features,
            prior.shared * features.T @ known @ features,
        )


class Sparse:
    """The means are solved for by conjugate gradients, and the variances by passing messages.

    Messages are exact on a tree. In a large graph most loops are long, so they come close.
    """

    def __init__(self, ends: np.ndarray, features: np.ndarray) -> None:
        size = len(features)
        self._ends, self._features, self._means = ends, features, np.zeros(size)
        self._gram, self._singles = features.T @ features, features.astype(np.float32)
        # Several votes on one pair make one edge, since they would otherwise be short loops.
        codes, self._edge_of = np.unique(np.sort(ends) @ [size, 1], return_inverse=True)
        self._edges = np.column_stack(np.divmod(codes, size))
        self._messages = np.zeros(self._edges.shape)  # The precision that an edge gives each end.
        self._from_features = np.zeros(size)  # The variance that the features leave in each score.
        groups = components(self._edges, size)
        self._group_sizes = np.bincount(groups)[groups]

    def belief(self, prior: Prior, precisions: np.ndarray, pulls: np.ndarray) -> Belief:
        singles, identity = self._singles, np.eye(len(self._gram))
        strengths = np.bincount(self._edge_of, precisions)
        heard, edge_variances = self._pass_messages(prior.own + self._from_features, strengths)

        # To the weights, each picture is one observation, blurred by its own term.
        trust = heard / (1 + heard * prior.own)
        # These two products take most of the time, and variances need no double precision.
        scaled = singles * np.sqrt(prior.shared * trust, dtype=np.float32)[:, None]
        unknown = np.linalg.inv(identity + scaled.T @ scaled)
        left = prior.shared * np.einsum("ij,ij->i", singles @ unknown.astype(np.float32), singles)
        self._from_features = left / (1 - trust * left)  # As it is without the picture itself.
        before = prior.own + self._from_features

        forces = self._solve(prior, strengths, pulls)
        # No vote says where a group lies as a whole, which messages around a loop overlook.
        variances = np.maximum(1 / (1 / before + heard), prior.own / self._group_sizes)
        return Belief(
            self._means,
            variances,
            None,
            edge_variances[self._edge_of],
            np.sqrt(prior.own) * forces,
            prior.own * (heard / (1 + heard * before)).sum(),
            np.sqrt(prior.shared) * forces @ self._features,
            identity - unknown,
        )

    def _pass_messages(
        self, before: np.ndarray, strengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The precision that each picture gets from its edges, and each edge's variance."""

        def heard() -> np.ndarray:
            return np.bincount(self._edges.ravel(), self._messages.ravel(), len(before))

        for _ in range(_PASSES):
            without = 1 / ((1 / before + heard())[self._edges] - self._messages)
            self._messages = strengths[:, None] / (1 + strengths[:, None] * without[:, ::-1])
        return heard(), 1 / (strengths + 1 / (without[:, 0] + without[:, 1]))

    def _solve(self, prior: Prior, strengths: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """Renew the means. Returns the prior's precision times them."""
        own, features, size, (a, b) = prior.own, self._features, len(self._means), self._edges.T
        inner = prior.shared * np.linalg.inv(
            own * np.eye(len(self._gram)) + prior.shared * self._gram
        )

        def by_prior(scores: np.ndarray) -> np.ndarray:
            return (scores - features @ (inner @ (scores @ features))) / own

        def by_posterior(scores: np.ndarray) -> np.ndarray:
            return by_prior(scores) + _net(self._edges, strengths * (scores[a] - scores[b]), size)

        diagonal = 1 / own + np.bincount(self._edges.ravel(), strengths.repeat(2), size)
        self._means, _ = scipy.sparse.linalg.cg(
            scipy.sparse.linalg.LinearOperator((size, size), by_posterior, dtype=float),
            _net(self._ends, pulls, size),
            self._means,
            rtol=1e-3,
            M=scipy.sparse.diags_array(1 / diagonal),
        )
        return by_prior(self._means)


def _net(ends: np.ndarray, amounts: np.ndarray, size: int) -> np.ndarray:
    """For each picture, the amounts of its pairs: added if it is first, and else subtracted."""
    return np.bincount(ends[:, 0], amounts, size) - np.bincount(ends[:, 1], amounts, size)
