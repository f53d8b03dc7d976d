from tests.support import printed, run


def test_a_saved_model_gives_the_same_matches_in_a_new_data_folder(
    api, library, digits, digits_folder, tmp_path
):
    matches = [row["path"] for row in api.table(api.taught(1, api.images(1)[100]))]
    run(
        "export",
        "--session",
        1,
        "--model",
        "--out",
        tmp_path / "m.json",
        data_dir=library.settings.data_dir,
    )
    applied = printed("apply", tmp_path / "m.json", digits_folder, data_dir=tmp_path / "new")
    assert [item["path"] for item in applied["items"]] == matches
