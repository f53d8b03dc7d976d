"""The figures in docs/benchmarks.md, over REST."""

from collections import defaultdict

import numpy as np
import pytest

from morelike.library.library import Library
from morelike.settings import Settings
from tests.slow.conftest import DATA_DIR
from tests.support import average_precision, class_of, images_of, import_array, put

pytestmark = pytest.mark.slow


def by_class(listed):
    groups = defaultdict(list)
    for image in listed:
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


@pytest.mark.parametrize(("name", "each", "target"), [("usps", 10, 0.95), ("corel5k", 4, 0.75)])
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


def test_a_model_taught_on_half_of_corel_works_on_the_other(collection, api, library, tmp_path):
    encoded = Library(Settings(data_dir=DATA_DIR))
    corel = encoded.collection(collection("corel5k"))
    vectors = encoded.vector_file(corel).read(corel.rows)
    shuffled = np.random.default_rng(2027).permutation(images_of(encoded, corel))
    for name, half in zip("ab", np.array_split(shuffled, 2), strict=True):
        table = put(tmp_path, "t.csv", "\n".join(["path", *(i.path for i in half)]).encode())
        import_array(library, vectors[[i.row for i in half]], name, table=table, encoder="siglip2")

    def precision(session, query):
        return average_precision([*map(like(query), api.items(f"{session}/results"))])

    found = []
    for query in (image for group in by_class(api.images(1)) for image in group[:2]):
        session = api.start(1, query["id"])
        for _ in range(30):
            api.answer_batch(session, like(query), first=1)
        loaded = api.send_file("/collections/2/models", api.download(f"{session}/model"), 201)
        applied = f"/sessions/{loaded['session']['id']}"
        found.append((precision(session, query), precision(applied, query)))
    own, other = np.mean(found, axis=0)
    print(f"\n{len(found)} models: MAP {own:.4f} where taught, and {other:.4f} on the other half")
    assert other >= 0.9 * own
