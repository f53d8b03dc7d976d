import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.support import paths, route_of, settle
from tests.kinds.classifiers.support import classifier, give
from tests.support import ids, put


def answer_until(page, selector):
    for _ in range(80):
        if page.locator(selector).count():
            return
        tally = page.inner_text("#tally")
        page.keyboard.press("y" if paths(page, ".card.current")[0].startswith("0/") else "n")
        expect(page.locator("#tally")).not_to_have_text(tally)
        settle(page)
    pytest.fail(f"{selector} never came")


def test_from_a_query_to_a_downloaded_zip(page, server, digits_folder):
    page.goto("/collections/1")
    page.locator("#pictures .face").first.click()
    page.click("#viewer button[name=image_id]")
    session = route_of(page)
    page.keyboard.press("i")
    page.wait_for_url("**mode=one**")
    answer_until(page, ".settled")
    page.click("#begin-check")
    page.wait_for_url("**mode=check")
    answer_until(page, "#report")
    expect(page.locator("#report")).to_contain_text("100%")
    page.locator("#line + .tile [name=line_after]").click()
    settle(page)
    matches = server.get(f"{session}/results")["matches"]
    expect(page.locator("#matches")).to_have_text(f"{matches} matches")
    page.click("#export-button")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    archive = zipfile.ZipFile(download.value.path())
    assert archive.namelist() == [*paths(page, "#results")[:matches], "morelike.csv"]
    assert {f"0/{file.name}" for file in (digits_folder / "0").iterdir()} < set(archive.namelist())

    page.select_option("#format", "xmp")
    page.fill("#export-first", "3")
    page.fill("#export-keyword", "zero")
    expect(page.locator("#export-count")).to_have_text(
        "6 files: sidecars that give 3 pictures the keyword “zero”."
    )
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 6
    page.select_option("#scope", "answers")
    expect(page.locator("#export-count")).to_have_text("One file, which lists 3 answers.")


def test_filter_crop_import_and_reuse(page, server, tmp_path):
    page.goto(session := server.start(1, 1))
    page.click("#filter-button")
    page.fill("#subfolder", "3")
    page.keyboard.press("Enter")
    expect(page.locator("#filtered")).to_contain_text("Only in 3")
    assert {path[0] for path in paths(page, "#results") + paths(page, "#questions")} == {"3"}
    page.click("#filtered button")
    expect(page.locator("#filtered")).to_have_count(0)

    page.click("#crop")
    page.drag_and_drop(
        "#stage", "#stage", source_position={"x": 9, "y": 9}, target_position={"x": 200, "y": 300}
    )
    page.click("text=Search with this part")
    assert route_of(page) == session and server.get(session)["query"]["image_ids"] == []

    page.click("[popovertarget=menu]")
    page.click("[popovertarget=import]")
    page.set_input_files("#import [type=file]", put(tmp_path, "bad.csv", b"path;label\nx;no\n"))
    page.click("#import .primary")
    expect(page.locator("#notice")).to_contain_text("Nothing was imported")
    page.faults.clear()  # The browser logs that refusal.
    page.set_input_files(
        "#import [type=file]", put(tmp_path, "t.csv", b"path;label\n0001.png;no\n")
    )
    page.click("#import .primary")
    page.click("text=Show the results")
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#tally")).to_contain_text("1 no")

    page.click("#export-button")
    with page.expect_download() as download:
        page.click("text=Save as a model")
    page.goto("/collections/1")
    page.click("[popovertarget=menu]")
    page.click("[popovertarget=open-model]")
    page.set_input_files("#open-model [type=file]", download.value.path())
    page.click("#open-model .primary")
    assert route_of(page) != session
    expect(page.locator("#tally")).to_contain_text("1 no")


def test_the_menu_of_classes_counts_and_downloads_a_training_set(page, server):
    page.goto(classifier(server, 1, from_folders=True))
    page.click("#add-class-button")
    page.fill("#added-name", "added since")
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_contain_text("added since")
    page.click("#export-button")
    count = page.locator("#export-count")
    page.fill("#export-split", "80/30")
    expect(count).to_contain_text("adds up to 110")
    page.faults.clear()  # The browser logs that refusal.
    page.fill("#export-split", "80/20")
    expect(count).to_contain_text("The split has 240 in train, 60 in test.")
    page.select_option("#export-class", "added since")
    expect(count).to_contain_text("0 pictures in 0 classes")
    page.select_option("#export-class", "7")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert {name.rpartition("/")[0] for name in names} == {"train/7", "test/7", ""}
    page.select_option("#scope", "answers")
    expect(count).to_have_text("One file, which lists 300 answers.")
    page.keyboard.press("Escape")
    page.click("#results .name a:has(strong:text-is('3'))")
    page.click("#export-button")
    expect(page.locator("#export-class")).to_have_value("3")


@pytest.mark.parametrize("kind", ["album", "search", "scale", "classes"])
def test_sidecars_are_written_beside_the_pictures_and_undone(page, server, folder, kind):
    put(folder, "a.png", 1), put(folder, "b.png", 2), put(folder, "z<b>.png", 3)
    put(folder, "z<b>.xmp", b"<cut")
    body = {"folder": str(folder), "encoder": "pixels", "name": kind}
    server.settled(id := server.post("/collections", body)["id"])
    images, before = ids(server.images(id)), set(folder.iterdir())
    album = {"collection_id": id, "name": "Best", "image_ids": images}
    route = {
        "album": lambda: f"/albums/{server.post('/albums', album)['id']}",
        "search": lambda: server.start(id, images[0]),
        "scale": lambda: server.attribute(id),
        "classes": lambda: classifier(server, id, ["cat", "dog"]),
    }[kind]()
    if kind == "search":
        server.label(route, {images[1]: True, images[2]: False})
    if kind == "scale":
        server.compare(route, (*images[:2], "left"))
    if kind == "classes":
        give(server, route, {images[0]: "cat", images[1]: "dog"})

    def open_menu():
        page.goto(route)
        page.click("#export-button")
        if kind in ("search", "classes"):
            page.select_option("#scope", "all")
        page.select_option("#format", "xmp")

    open_menu()
    page.select_option("#export-rating", "4")
    page.click("#write-sidecars")
    written = page.locator("#sidecars-written")
    expect(written).to_contain_text("Wrote 4 sidecars")
    expect(written).to_contain_text("z<b>.xmp: Its XMP is damaged")
    written.get_by_text("digiKam").click()
    expect(written.get_by_text("Read from sidecar files")).to_be_visible()
    assert [image["rating"] for image in server.images(id)] == [4, 4, None]
    open_menu()
    page.click("#undo-sidecars")
    expect(written).to_contain_text("Undid the writing of 4 sidecars")
    assert set(folder.iterdir()) == before
    server("DELETE", f"/collections/{id}")
