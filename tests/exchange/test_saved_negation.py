def test_a_saved_model_keeps_what_is_not_wanted(api, stripes):
    query = {"text": "red", "not_text": "green"}
    model = api.download(f"{api.start(stripes, query=query)}/model")
    loaded = api.send_file(f"/collections/{stripes}/models", model, status=201)
    assert query.items() <= loaded["session"]["query"].items()
