"""The figures in docs/benchmarks.md, over REST."""

from collections import defaultdict

import numpy as np
import pytest

from tests.support import average_precision, class_of

pytestmark = pytest.mark.slow


def by_class(images):
    groups = defaultdict(list)
    for image in images:
        groups[class_of(image)].append(image)
    return groups.values()


def like(query):
    return lambda image: class_of(image) == class_of(query)


def test_apal_reaches_the_papers_precision_on_usps(server, collection):
    usps, hits = collection("usps"), []
    for query in (image for group in by_class(server.images(usps)) for image in group[:10]):
        session = server.start(usps, query["id"], learner="paper", batch_size=10)
        server.answer_batch(session, like(query))
        for _ in range(10):
            server.answer_batch(session, like(query), first=1)
        hits.append([*map(like(query), server.get(f"{session}/results")["items"])])
    precision = {scope: np.mean(np.array(hits)[:, :scope]) for scope in (10, 20, 50, 100)}
    print(f"\nAPAL on USPS, {len(hits)} queries:", {k: f"{v:.4f}" for k, v in precision.items()})
    assert precision[20] >= 0.99 and precision[100] >= 0.945


@pytest.mark.parametrize(("name", "each", "target"), [("usps", 20, 0.95), ("corel5k", 8, 0.75)])
def test_the_defaults_reach_their_map_after_30_answers(server, collection, name, each, target):
    id, random, precisions = collection(name), np.random.default_rng(2026), []
    for group in by_class(server.images(id)):
        for query in random.choice(group, each, replace=False):
            session = server.start(id, query["id"])
            for _ in range(30):
                server.answer_batch(session, like(query), first=1)
            results = server.items(f"{session}/results")
            precisions.append(average_precision([*map(like(query), results)]))
            server("DELETE", session)
    mean, error = np.mean(precisions), np.std(precisions) / len(precisions) ** 0.5
    print(f"\nDefaults on {name}, {len(precisions)} queries: MAP {mean:.4f} ± {error:.4f}")
    assert mean >= target
