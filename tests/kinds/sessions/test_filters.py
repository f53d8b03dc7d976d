import numpy as np
import pytest
from PIL import Image

from tests.support import encoded, import_array, index, noise, put


def shot(seed, camera, moment):
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0110: camera})
    exif.get_ifd(0x8769)[0x9003] = moment
    return encoded(noise(seed), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"folder": "trip\\"}, {"trip/a.jpg", "trip/day/b.jpg"}),
        ({"camera": "maker one"}, {"trip/a.jpg", "trips/c.jpg"}),
        ({"taken_from": "2021-01-01", "taken_to": "2021-06-30"}, {"trip/day/b.jpg"}),
        ({"folder": "%"}, set()),
    ],
)
def test_batch_results_count_and_export_obey_a_filter(api, library, folder, filters, kept):
    put(folder, "query.png", 0)
    put(folder, "trip/a.jpg", shot(1, "One", "2020:05:01 10:00:00"))
    put(folder, "trip/day/b.jpg", shot(2, "Two", "2021:06:30 23:59:59"))
    put(folder, "trips/c.jpg", shot(3, "One", "0000:00:00 00:00:00"))
    session = api.start(index(library, folder).id, 1, filters=filters)
    api("PATCH", session, {"cutoff": 9})
    for listed in (
        api.items(f"{session}/batch"),
        api.items(f"{session}/results"),
        api.table(session),
    ):
        assert {image["path"] for image in listed} == kept
    assert api.get(f"{session}/results")["matches"] == len(kept)
    assert api.get("/collections/1/facets")["cameras"] == {"Maker One": 2, "Maker Two": 1}


def test_a_column_of_an_imported_table_filters(api, library, tmp_path):
    table = put(tmp_path, "t.csv", b"Path;Place\na;Oslo\nb;Rome\nc;oslo\n")
    session = api.start(
        import_array(library, np.eye(3), table=table), 2, filters={"columns": {"Place": "OSLO"}}
    )
    assert {image["path"] for image in api.items(f"{session}/results")} == {"a", "c"}
