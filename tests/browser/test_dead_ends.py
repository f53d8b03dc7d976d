"""A refusal is a sentence in place, and every choice can be changed."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.support import act, open_grid, paths, route_of
from tests.support import encoded, noise, put


def notice(page):
    return expect(page.locator("#notice"))


def test_refusals_are_sentences_on_the_page_that_asked(page, server):
    page.goto(attribute := server.attribute(1, name="Glossy"))
    page.click("#export-button")
    page.click("#export >> text=Download")
    notice(page).to_contain_text("has no order yet")
    assert page.url.endswith(attribute)

    server.attribute(1, name="matte")
    page.goto("/collections/1")
    page.click("#scales-button")
    page.click("[popovertarget=together]")
    for box in page.locator("#together :checked").element_handles():
        box.uncheck()
    page.click("#together .primary")
    notice(page).to_contain_text("No scale is chosen")
    for _ in ("together", "scales"):
        page.keyboard.press("Escape")
    page.click("#new-scale-button")
    page.keyboard.type(" glossy\n")
    notice(page).to_contain_text("has a scale named “Glossy” already")

    page.goto(server.taught(1, server.images(1)[0]))
    for typed in ("-3", "2.5", ""):
        page.fill("#cutoff", typed), page.press("#cutoff", "Enter")
        notice(page).to_have_text("Type how many pictures match as a whole number, such as 25.")
        page.click("[aria-label=Dismiss]")
    page.faults[:] = [fault for fault in page.faults if not re.search("status of 4", fault)]


def test_a_crop_can_be_corrected_and_removed(page, server):
    page.goto(session := server.start(1, 1))
    page.click("#crop")
    page.locator("#edges input").first.fill("40")
    page.click("text=Search with this part")
    page.click("text=Change the crop")
    expect(page.locator("#edges input").first).to_have_value("40")
    expect(page.locator("#stage img")).to_have_attribute("src", re.compile("/images/1/"))
    page.locator("#edges input").first.fill("0")
    page.click("text=Search with this part")
    route_of(page)
    (part,) = server.get(session)["query"]["upload_ids"]
    assert (
        page.locator(f".subject img[src*='/{part}/']").evaluate(
            "async i => (await i.decode(), i.naturalWidth)"
        )
        == 55
    )
    page.click("[aria-label='Remove the crop']")
    expect(page.locator("#cropped")).to_have_count(0)
    assert [server.get(session)["query"][each] for each in ("image_ids", "upload_ids")] == [[1], []]


@pytest.fixture
def dated(server, folder):
    for seed in range(14):
        exif = Image.Exif()
        exif[272] = "A camera with quite a long name"
        exif.get_ifd(0x8769)[36867] = f"2021:06:{seed + 1:02} 12:00:00"
        put(folder, f"day {seed % 2}/{seed}.jpg", encoded(noise(seed), "JPEG", exif=exif))
    id = server.post("/collections", {"folder": str(folder), "name": "dated", "encoder": "pixels"})[
        "id"
    ]
    server.settled(id)
    yield id
    server("DELETE", f"/collections/{id}")


def test_on_a_phone_the_grid_and_the_filter_form_fit_and_break_no_policy(page, server, dated):
    page.set_viewport_size({"width": 360, "height": 640})
    open_grid(page, server.start(dated, server.images(dated)[0]["id"]))
    for button in page.locator("#batch button").all():
        expect(button).to_be_in_viewport(ratio=0.99)
    assert page.locator("#questions > .tile").first.bounding_box()["width"] == 360
    page.click("#filter-button")
    # Password managers style fields like this. Opening the form again must not copy that style.
    page.locator("#subfolder").evaluate("field => field.style.caretColor = 'red'")
    page.keyboard.press("Escape")
    page.click("#filter-button")
    expect(page.locator("#subfolder[style]")).to_have_count(0)
    page.fill("#taken-from", "2021-06-12")
    assert page.locator("#filters").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.click("#filters .primary")
    expect(page.locator("#filtered")).to_contain_text("3 of 14")


def test_a_filter_that_hides_everything_is_shown_with_the_way_out(page, server, dated):
    open_grid(page, server.start(dated, server.images(dated)[0]["id"], filters={"folder": "0"}))
    expect(page.locator("#all-filtered")).to_contain_text("The filter hides all 14 pictures")
    expect(page.locator("#filtered")).to_contain_text("Only in 0: 0 of 14")
    act(page, "#all-filtered button")
    expect(page.locator("#results > .tile")).to_have_count(14)


def test_a_scales_export_starts_out_as_the_page_shows_it(page, server):
    server("PATCH", session := server.start(1, 1), {"cutoff": 25})
    attribute = server.attribute(1, session_id=server.get(session)["id"])
    server.answer_pairs(attribute, lambda image: image["id"])
    page.goto(f"{attribute}?show=least")
    page.click("#export-button")
    page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    exported = [line.split(",")[0] for line in download.value.path().read_text().splitlines()[1:]]
    assert len(exported) == 25 and exported == paths(page, "#results")
