from playwright.sync_api import expect

from tests.browser.support import paths, settle
from tests.graded import draw_graded


def test_pictures_are_sorted_and_refined_by_a_measure_with_no_scale(page, server, tmp_path):
    new = {"folder": str(draw_graded(tmp_path / "graded")), "encoder": "classic"}
    server.settled(id := server.post("/collections", new)["id"])
    page.goto(f"/collections/{id}")
    page.click("#sort-button"), page.click("text=Darkest first")
    expect(page.locator("#sort-button")).to_have_text("Darkest first")
    assert [path[1] for path in paths(page, "#pictures")] == sorted("012" * 9)

    middle = server.get(f"/collections/{id}/images", path="111.png")["items"][0]["id"]
    page.goto(server.start(id, middle))
    page.locator("#results .face").first.click()
    page.click("#measures >> text=Sharper"), settle(page)
    expect(page.locator(".constraint")).to_contain_text("Sharper than")
    assert [path[0] for path in paths(page, "#results")[-9:]] == ["0"] * 9
    page.select_option("#sort", label="Most colourful first"), settle(page)
    levels = [path[2] for path in paths(page, "#results")[:10]]
    assert levels == sorted(levels, reverse=True) and len(set(levels)) > 1
    expect(page.locator("#sort")).to_have_value("most_colourful")
