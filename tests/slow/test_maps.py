"""The figures of maps in docs/benchmarks.md."""

import csv
import io

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("data_set", "loss"), [("osr", 0.05), ("fruit", 0.05), ("corel5k", 0.15)])
def test_neighbours_on_a_map_share_their_class(server, collection, data_sets, data_set, loss):
    route = f"/collections/{collection(data_set)}"
    with (data_sets / data_set / "table.csv").open(newline="") as file:
        class_at = {row["path"]: row["class"] for row in csv.DictReader(file)}

    def share(points, paths):
        classes = np.array([class_at[path] for path in paths])
        nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]
        return (classes[nearest] == classes).mean()

    placed, stored = (
        server.items(f"{route}/map"),
        np.load(io.BytesIO(server.download(f"{route}/vectors"))),
    )
    on_map = share([[each["x"], each["y"]] for each in placed], [each["path"] for each in placed])
    among_vectors = share(stored["vectors"], stored["paths"])
    print(f"\n{data_set}: {on_map:.3f} on the map, and {among_vectors:.3f} among the vectors")
    assert on_map >= among_vectors - loss
