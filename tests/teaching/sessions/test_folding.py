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
