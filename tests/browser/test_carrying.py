import pytest
from playwright.sync_api import expect

from tests.browser.support import paths, press, route_of
from tests.support import digit_of, put

NAME = "high <b>"


@pytest.fixture
def shoot(server, digits_folder, tmp_path):
    """The id of a new collection. The digits have a scale to offer it."""
    for file in sorted(digits_folder.glob("*/*"))[::5]:
        put(tmp_path, file.relative_to(digits_folder), file.read_bytes())
    id = server.post("/collections", {"folder": str(tmp_path), "encoder": "pixels"})["id"]
    scale = server.attribute(1, name=NAME)
    for _ in range(4):
        server.answer_pairs(scale, digit_of)
    server.settled(id)
    yield id
    server("DELETE", scale), server("DELETE", f"/collections/{id}")


def test_one_click_picks_the_best_by_the_answers_of_another_collection(page, server, shoot):
    page.goto(f"/collections/{shoot}?folder=7")
    page.click("#pick-best-button")
    offer = page.locator("#pick-best .offers button").first
    expect(offer).to_have_text(f"{NAME} 20 answers · {server.get('/collections/1')['name']}")
    page.fill("#best-count", "")
    offer.click()
    expect(page.locator("#best-count")).to_be_focused()
    page.fill("#best-count", "2")
    offer.click()
    page.wait_for_url("**/attributes/*")
    scale = route_of(page)
    expect(page.locator("h1")).to_have_text(f"Which is more {NAME}?")
    expect(page.locator("#tally")).to_contain_text("20 answers, all carried over")
    assert [path[0] for path in paths(page, "#picks")] == ["7", "7"]
    press(page, "ArrowLeft")
    expect(page.locator("#tally")).to_contain_text("21 answers, 20 carried over")
    press(page, "u"), press(page, "u")
    assert server.get(scale)["comparisons"] == 20
    page.goto(f"{scale}?show=answers")
    expect(page.locator("#results .vote").first).to_have_text("Answered by you, carried over")


def test_a_search_offers_them_too_and_a_new_name_still_starts_a_new_scale(page, server, shoot):
    search = server.start(shoot, server.images(shoot)[0]["id"])

    def scale_after(choose):
        page.goto(search)
        page.click("#new-scale-button")
        offer = page.locator("#new-scale .offers button:not(#study-instead)").first
        expect(offer).to_contain_text(NAME)
        choose(offer)
        page.wait_for_url("**/attributes/*")
        found = server.get(route_of(page))
        assert (f"/sessions/{found['session_id']}", found["best"]) == (search, None)
        return found["name"], found["comparisons"]

    assert scale_after(lambda offer: offer.click()) == (NAME, 20)
    assert scale_after(lambda offer: page.keyboard.type("new\n")) == ("new", 0)
