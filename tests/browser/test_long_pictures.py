from playwright.sync_api import expect

from tests.support import encoded, noise, put, until


def test_a_long_screenshot_keeps_its_width_and_scrolls_and_a_short_one_fits(page, server, folder):
    put(folder, "long.jpg", encoded(noise(0, (800, 6000)), "JPEG"))
    put(folder, "phone.jpg", encoded(noise(1, (1080, 2400)), "JPEG"))
    id = server.post("/collections", {"folder": str(folder), "encoder": "pixels"})["id"]
    long, _ = server.images(server.settled(id)["id"])
    page.goto(f"/collections/{id}?picture={long['id']}")
    preview = page.locator("#viewer .preview")
    expect(preview).to_have_js_property("naturalWidth", 720)
    assert [preview.bounding_box()[side] for side in ("width", "height")] == [720, 5400]
    page.keyboard.press("PageDown")
    until(lambda: preview.bounding_box()["y"] < -300, 30)
    page.keyboard.press("ArrowRight")
    expect(preview).to_have_js_property("naturalHeight", 2000)
    assert preview.bounding_box()["height"] < page.viewport_size["height"]
    server("DELETE", f"/collections/{id}")
