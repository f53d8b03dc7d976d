import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import ids


def test_a_map_is_zoomed_drawn_on_and_answered(page, server):
    digits = server.collection(1)
    album = digits.new_album("to map", digits.pictures()[::2])
    classes = digits.new_classifier("on the map", ["round", "straight"], album=album)
    fetched = set()
    page.on("request", lambda r: fetched.update(re.findall(r"images/(\d+)/thumbnail$", r.url)))
    page.set_viewport_size({"width": 800, "height": 600})
    page.goto(f"/collections/1/map?album_id={album.id}")
    expect(page.locator("#in-sight")).to_have_text("150 pictures")
    expect(page.locator("#legend li")).to_have_count(10)

    # The address holds the view, and only pictures that are in it are fetched.
    placed = server.items("/collections/1/map", album_id=album.id)
    x, y = placed[0]["x"], placed[0]["y"]
    page.goto("about:blank")
    fetched.clear()
    page.goto(f"/collections/1/map?album_id={album.id}#{x},{y},8")
    expect(page.locator("#in-sight")).to_contain_text("of 150")
    near = ids(each for each in placed if max(abs(each["x"] - x), abs(each["y"] - y)) < 0.1)
    assert fetched and {*map(int, fetched)} <= {*near}

    page.keyboard.press("Tab")
    page.focus("#canvas")
    page.keyboard.press("Enter")
    expect(page.locator(f"#pictures [data-id='{placed[0]['id']}']")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#selection")).to_be_hidden()

    for key in "0s":
        page.keyboard.press(key)
    box = page.locator("#canvas").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for right, down in ((0.5, 0.01), (0.5, 0.99), (0.01, 0.99)):
        page.mouse.move(box["x"] + right * box["width"], box["y"] + down * box["height"])
    page.mouse.up()
    left = ids(each for each in placed if each["x"] < 0.5)
    expect(page.locator("#selection-size")).to_have_text(f"{len(left)} selected")

    page.select_option("#choice", label="on the map: round")
    page.locator("#pictures label").first.click()
    expect(page.locator("#answer-seen")).to_have_attribute("aria-disabled", "false")
    expect(page.locator("#answer-all")).to_contain_text("unseen")
    assert Axe().run(page).response["violations"] == []
    page.click("#answer-seen")
    expect(page.locator("#answered")).to_contain_text("got the answer “round”")
    answered = [each["image_id"] for each in classes.answers()]
    assert answered and set(answered) <= set(left[1:25])
    page.keyboard.press("u")
    expect(page.locator("#answered")).to_contain_text("Undid")
    assert not classes.answers()
    classes.delete(), album.delete()
