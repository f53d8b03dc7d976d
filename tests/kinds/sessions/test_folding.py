import pytest

from tests.support import encoded, index, noise, put


def test_near_duplicates_share_a_tile_and_the_export_holds_every_file(api, library, folder):
    for seed in range(20):
        put(folder, f"{seed:02}.png", seed)
    put(folder, "copy.png", 0), put(folder, "smaller.jpg", encoded(noise(0, (32, 24)), "JPEG"))
    session = api.start(index(library, folder).id, 1, fold=True)
    api("PATCH", session, {"cutoff": 4})
    results = api.get(f"{session}/results")
    assert [results[key] for key in ("total", "total_files", "matches", "matching_files")] == [
        20,
        22,
        2,
        4,
    ]
    assert results["items"][0]["files"] == 3
    assert {row["path"] for row in api.table(session)} > {"00.png", "copy.png", "smaller.jpg"}


def test_no_to_a_folded_tile_holds_for_its_identical_copies(api, library, folder):
    for number, seed in enumerate([1, 2, 2, 3]):
        put(folder, f"{number}.png", seed)
    api.label(session := api.start(index(library, folder).id, 1, fold=True), {2: False})
    api("PATCH", session, {"cutoff": 4})
    assert [row["path"] for row in api.table(session)] == ["0.png", "3.png"]


@pytest.fixture
def trio(api, library, folder):
    """A search that folds, and the ids of three files that share a tile."""
    for seed in range(20):
        put(folder, f"{seed:02}.png", seed)
    put(folder, "copy.png", 7), put(folder, "small.png", encoded(noise(7, (36, 27))))
    ids = {image["path"]: image["id"] for image in api.images(index(library, folder).id)}
    session = api.start(1, ids["00.png"], fold=True, batch_size=30)
    return session, [ids[path] for path in ("07.png", "copy.png", "small.png")]


def labels(api, session):
    return {label["image_id"]: label["relevant"] for label in api.items(f"{session}/labels")}


def test_a_tile_is_one_question_which_says_that_it_covers_its_files(api, trio):
    session, ids = trio
    grid = api.client.get(f"{session}?mode=grid").text.partition('id="outcome"')[0]
    (asked,) = [id for id in ids if f'data-question="{id}"' in grid]
    assert "covers all 3 files" in grid
    api.client.post(f"{session}/answer", data={"unmarked": asked})
    assert labels(api, session) == dict.fromkeys(ids, False)


def test_a_tile_shows_the_votes_on_all_its_files_and_yes_completes_a_partial_yes(api, trio):
    session, (front, _, behind) = trio
    api.label(session, {front: True}), api.label(session, {behind: None}, annotator="other")
    tile = api.client.get(session).text.partition(f'id="result-{front}"')[2].partition("</li>")[0]
    assert "other: skip" in tile and 'name="yes"' in tile and 'name="forget"' not in tile
