from playwright.sync_api import expect

from tests.browser.support import route_of
from tests.support import encoded, ids, noise, put


def test_a_range_is_kept_reordered_thinned_and_searched_within(page, server):
    def expect_order(*order):
        last = page.locator("#pictures .face").nth(len(order) - 1)
        expect(last).to_have_attribute("data-view", str(order[-1]))
        assert ids(server.items(f"{album}/images")) == [*order]

    page.goto("/collections/1")
    faces = page.locator("#pictures .face")
    page.locator("#pictures label").nth(1).click()
    faces.nth(4).click(modifiers=["Shift"])
    expect(page.locator("#selection-size")).to_have_text("4 selected")
    page.click("#keep-selected")
    page.fill("#keep-name", "A range")
    page.keyboard.press("Enter")
    page.wait_for_url("**/albums/*")
    album = page.url.removeprefix(server.url)
    expect_order(2, 3, 4, 5)

    faces.nth(3).drag_to(faces.nth(0), target_position={"x": 9, "y": 90})
    expect_order(5, 2, 3, 4)
    page.locator("#pictures label").nth(3).click()
    page.click("[name=before_id][value='2']")
    expect_order(5, 4, 2, 3)
    page.click("#take-out")
    expect_order(5, 2, 3)
    with page.expect_navigation():
        expect(page.locator("#last-step img")).to_have_count(1)
        page.keyboard.press("u")
    expect_order(5, 4, 2, 3)
    page.locator("#pictures label").nth(1).click()
    page.click("#take-out")
    expect(page.locator(".facts strong")).to_have_text("3 pictures")
    expect_order(5, 2, 3)

    faces.first.click()
    page.click("#viewer button[name=image_id]")
    assert sorted(ids(server.items(f"{route_of(page)}/results"))) == [2, 3, 5]


def test_the_home_page_leads_to_the_grid_of_what_is_new(page, server, tmp_path):
    put(tmp_path, "old.png", encoded(noise(0)))
    id = server.post("/collections", {"folder": str(tmp_path), "encoder": "pixels"})["id"]
    server.settled(id)
    search = server.get(server.start(id, server.images(id)[0]["id"]))
    body = {"collection_id": id, "name": "Noise", "session_id": search["id"], "scope": "all"}
    album = f"/albums/{server.post('/albums', body | {'live': True})['id']}"
    for seed in (1, 2):
        put(tmp_path / "more", f"{seed}.png", encoded(noise(seed)))
    server.post(f"/collections/{id}/scan")
    server.settled(id)
    _, second = ids(server.items(f"{album}/new"))

    page.goto("/")
    expect(page.locator(f".shelf [href='{album}']")).to_contain_text("3 pictures, live")
    page.click("text=2 new in Noise")
    page.wait_for_url("**/new")
    page.keyboard.press("2")
    page.click("#confirm")
    expect(page.locator(".facts strong")).to_have_text("2 pictures")
    assert second not in ids(server.items(f"{album}/images"))
    server("DELETE", f"/collections/{id}")
