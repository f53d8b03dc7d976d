import pytest
from playwright.sync_api import expect

from tests.browser.support import route_of
from tests.clips import write_clip
from tests.support import encoded, noise, put


@pytest.fixture(scope="module")
def clips(server, tmp_path_factory):
    """A collection's id, and its images' ids by path."""
    folder = tmp_path_factory.mktemp("clips")
    write_clip(folder / "plays.webm", [noise(1), noise(2), noise(3)], seconds=20, rate=1)
    write_clip(folder / "old.avi", [noise(4), noise(5)])
    put(folder, "third.png", encoded(noise(3)))
    id = server.post("/collections", {"folder": str(folder), "encoder": "pixels"})["id"]
    server.settled(id)
    yield id, {image["path"]: image["id"] for image in server.images(id)}
    server("DELETE", f"/collections/{id}")


def test_a_clip_plays_from_its_best_frame_until_the_view_closes(page, server, clips):
    collection, ids = clips
    page.goto(server.start(collection, ids["third.png"]))
    tile = page.locator(f"#result-{ids['plays.webm']}")
    expect(tile.locator(".length")).to_contain_text(" / 1:00")
    tile.locator(".face").click()
    expect(page.locator("#viewer [data-second]").first).to_be_visible()
    player = page.locator("#viewer video")
    expect(player).to_have_js_property("videoWidth", 96)
    assert player.evaluate("video => video.currentTime") >= 40
    page.locator("#viewer [data-second]").first.click()
    assert player.evaluate("video => video.currentTime") < 40
    expect(page.locator(".unplayable")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(player).to_have_count(0)


def test_a_clip_that_cannot_be_played_shows_its_frames_to_search_with(page, server, clips):
    collection, ids = clips
    page.goto(f"/collections/{collection}?picture={ids['old.avi']}")
    expect(page.locator(".unplayable")).to_be_visible()
    frames = page.locator("#viewer [data-second]")
    expect(frames).to_have_count(2)
    frames.last.click()
    second = frames.last.get_attribute("data-second")
    assert page.get_attribute("#viewer .preview", "src").endswith(f"at={second}")
    page.get_by_role("button", name="Search with this frame").click()
    page.wait_for_url("**/sessions/*")
    first = server.items(f"{route_of(page)}/results")[0]
    assert (first["path"], first["at"]) == ("old.avi", float(second))
