import json
import shutil

from tests.support import class_of, digit_of, ids, index, printed, put


def test_an_attribute_comes_back_from_its_answers_and_from_its_model(api, digits):
    first, second = api.attribute(1), api.attribute(1)
    api.answer_pairs(first, digit_of), api.grade(first, {5: 1, 200: 7, 9: None})
    api.send_file(f"{second}/import", api.download(f"{first}/export", scope="answers"))
    api.send_file("/collections/1/models", api.download(f"{first}/model"), 201)
    assert api.table(first) == api.table(second) == api.table("/attributes/3")


def test_a_model_gives_the_same_matches_at_home_with_its_line_and_constraints(api, digits):
    session, attribute = api.taught(1, api.images(1)[100]), api.attribute(1)
    api.answer_pairs(attribute, digit_of)
    api.post(f"{session}/constraints", {"attribute_id": 1, "image_id": 7, "relation": "more"})
    api("PATCH", session, {"cutoff": 41})
    loaded = api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)
    assert api.table(f"/sessions/{loaded['session']['id']}") == api.table(session)


def test_a_model_ranks_another_collection_and_is_taught_on_there(
    api, library, digits_folder, tmp_path
):
    for number, file in enumerate(sorted(digits_folder.glob("*/*"))):
        put(tmp_path / f"half{number % 2}", file.relative_to(digits_folder), file.read_bytes())
    first, second = (index(library, tmp_path / f"half{half}").id for half in range(2))
    model = api.download(f"{api.taught(first, api.images(first)[0])}/model")
    shutil.rmtree(tmp_path / "half0"), api("DELETE", f"/collections/{first}")
    session = (
        f"/sessions/{api.send_file(f'/collections/{second}/models', model, 201)['session']['id']}"
    )
    results = api.items(f"{session}/results")
    assert {class_of(image) for image in results[:12]} == {"0"} and len(results) == 150
    assert set(ids(api.answer_batch(session, lambda i: class_of(i) == "0"))) <= set(ids(results))
    assert len(json.loads(api.download(f"{session}/model"))["session"]["labels"]) == 40


def test_a_model_that_does_not_fit_is_refused(api, library, digits, folder):
    put(folder, "a.png", 1)
    other, model = (
        index(library, folder, encoder="classic").id,
        api.download(f"{api.start(1, 1)}/model"),
    )
    for collection, content, status, cause in [
        (other, model, 409, "taught on pixels"),
        (1, model[:-9], 422, "not a whole"),
        (1, model.replace(b'"version":4', b'"version":5'), 409, "newer morelike"),
        (1, model.replace(b'"query":[0]', b'"query":[5]'), 422, "damaged"),
    ]:
        assert (
            cause
            in api.send_file(f"/collections/{collection}/models", content, status)["error"][
                "message"
            ]
        )
    assert api.get("/sessions")["total"] == 1


def test_a_placed_cut_off_keeps_its_pictures_in_an_opened_model(api, client, digits):
    session = api.taught(digits, api.images(digits)[0], rounds=1)
    last = api.items(f"{session}/results")[24]
    client.post(f"{session}/line_after", data={"line_after": last["id"]}).raise_for_status()
    api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)
    before = api.items("/sessions/2/results")[:25]
    assert [line["path"] for line in api.table("/sessions/2")] == [i["path"] for i in before]
    api.label("/sessions/2", dict.fromkeys([before[-1]["id"], before[-2]["id"]], False))
    assert {line["path"] for line in api.table("/sessions/2")} == {i["path"] for i in before[:-2]}


def test_a_filter_comes_along_only_to_the_folder_that_the_model_was_taught_in(
    api, library, digits, folder, tmp_path
):
    session = api.taught(1, api.images(1)[0])
    api("PATCH", session, {"filters": {"folder": "0"}})
    model = put(tmp_path, "model.json", api.download(f"{session}/model"))
    for seed in range(5):
        put(folder, f"{seed % 2}/{seed}.png", seed)
    index(library, folder)
    at_home, elsewhere = (
        api.send_file(f"/collections/{id}/models", model.read_bytes(), 201)["session"]["id"]
        for id in (1, 2)
    )
    assert api.table(f"/sessions/{at_home}", scope="all") == api.table(session, scope="all")
    assert api.get(f"/sessions/{elsewhere}/results")["total"] == 5

    def applied(*arguments):
        data_dir = library.settings.data_dir
        return printed("apply", model, *arguments, "--scope", "all", data_dir=data_dir)["total"]

    home = library.collection(1).name
    assert (applied(folder), applied(home, "--unfiltered")) == (5, 300)
    assert applied(home) == api.get(f"{session}/results")["total"] < 50


def test_a_search_in_words_alone_keeps_its_filter_at_home(api, stripes):
    session = api.start(stripes, query={"text": "red"}, filters={"file_name": "1"})
    loaded = api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)
    assert loaded["session"]["filters"]["file_name"] == "1"
