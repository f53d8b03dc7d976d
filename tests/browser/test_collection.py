import numpy as np
import pytest
from playwright.sync_api import expect

from morelike.encoders.siglip2 import CHECKPOINT
from tests.browser.support import paths, route_of
from tests.support import need_model, printed, put, serving

HAND_OVER = """([kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "picture.png"));
  const event = kind === "drop"
    ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
    : new ClipboardEvent(kind, { clipboardData: data, bubbles: true });
  document.body.dispatchEvent(event);
}"""


def test_the_welcome_page_leads_to_a_demo_that_can_be_searched(page, tmp_path):
    with serving(tmp_path) as fresh:
        page.goto(fresh.url)
        expect(page.locator("h1")).to_have_text("Find the pictures you mean")
        page.click("text=Try the demo")
        expect(page.locator("#status strong")).to_have_text("1,797 pictures", timeout=120_000)
        page.locator("#pictures .face").first.click()
        page.click("#viewer button[name=image_id]")
        route_of(page)
        assert all(path.endswith("-0.jpg") for path in paths(page, "#results")[:10])
        page.goto("about:blank")


def test_a_folder_is_chosen_by_browsing_and_its_skipped_files_are_explained(page, tmp_path):
    put(tmp_path, "good.png", 1), put(tmp_path, "bad.png", b"")
    page.goto("/")
    page.click("text=Browse")
    page.click("#folders button")
    page.click(f"#folders button:has-text('{tmp_path.name}')")
    page.click("summary")
    page.select_option("#encoder", "classic")
    page.click("button:has-text('Add folder')")
    expect(page.locator("#pictures img")).to_have_attribute("alt", "good.png")
    page.click("text=1 skipped")
    expect(page.locator(".reasons")).to_contain_text("The file is empty")


@pytest.mark.parametrize("way", ["file", "drop", "paste"])
def test_an_outside_picture_joins_the_picked_ones_in_a_query(page, server, digits_folder, way):
    file = next((digits_folder / "6").iterdir())
    page.goto("/collections/1")
    page.locator("#pictures label").first.click()
    expect(page.locator("#picked img")).to_have_count(1)
    if way == "file":
        page.set_input_files("#files", file)
    else:
        page.evaluate(HAND_OVER, [way, list(file.read_bytes())])
    query = server.get(route_of(page))["query"]
    assert (query["image_ids"], len(query["upload_ids"])) == ([1], 1)
    assert f"6/{file.name}" in paths(page, "#results")[:20]


def test_a_file_that_is_no_picture_gets_a_notice_and_is_forgotten(page, server):
    page.goto("/collections/1")
    page.evaluate(HAND_OVER, ["drop", list(b"words")])
    expect(page.locator("#notice")).to_contain_text("not a picture")
    assert "422" in page.faults.pop()
    page.locator("#pictures [data-view]").nth(4).click()
    page.click("#viewer button[name=image_id]")
    assert server.get(route_of(page))["query"]["image_ids"] == [5]


def test_the_api_docs_need_no_other_host(page):
    page.goto("/docs")
    page.get_by_placeholder("Filter by tag").fill("sessions")
    expect(page.locator("#docs")).to_contain_text("/api/v1/sessions/{session_id}/batch")


def test_no_page_is_wider_than_a_phone(page, server):
    for _ in range(13):  # So many that the home page offers to see them all.
        session = server.start(1, 1, 2, 3, 4, name="Four digits")
    page.set_viewport_size({"width": 360, "height": 700})
    attribute = server.attribute(1)
    server.compare(attribute, (1, 299, "left"))
    together = f"/together?id={server.get(attribute)['id']}"
    album = server.post("/albums", {"collection_id": 1, "name": "narrow", "image_ids": [1]})
    scales = (f"{attribute}?show=answers", f"{attribute}?mode=grades", together)
    lists = ("/", "/collections/1", "/sessions", f"/albums/{album['id']}")
    for address in (*lists, session, f"{session}?mode=one", f"{session}?mode=grid", *scales):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_a_phone_shows_whole_chips_and_unfolds_the_rest(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/collections/1")
    expect(page.locator("nav.toolbar > .chip").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#pick-best-button")).not_to_be_in_viewport()
    page.click(".unfold")
    for chip in page.locator("nav.toolbar > .chip").all():
        expect(chip).to_be_in_viewport(ratio=1)


def test_help_opens_from_an_empty_search_box(page, tmp_path):
    need_model(CHECKPOINT)
    np.save(tmp_path / "one.npy", np.random.default_rng(0).normal(size=(20, 768)))
    options = ("--name", "words", "--encoder", "siglip2")
    printed("import", tmp_path / "one.npy", *options, data_dir=tmp_path / "data")
    with serving(tmp_path / "data") as own:
        page.goto(own.url)
        expect(page.locator("#query [name=text]")).to_be_focused()
        page.keyboard.press("?")
        expect(page.locator("#help")).to_be_visible()
        page.close()
