"""The search box gives results at once, and questions only to those who ask for them."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import act, open_grid, press, route_of, stored
from tests.support import encoded, noise


@pytest.fixture
def picture():
    return {"name": "query.png", "mimeType": "image/png", "buffer": encoded(noise(1))}


def test_a_look_up_shows_results_which_can_be_marked_and_improved(page, server, picture):
    page.goto("/")
    if page.locator("#query select").count():
        page.select_option("#query select", "1")
    page.set_input_files("#files", picture)
    session = route_of(page)
    for key in ("Enter", "Enter", "a", "n"):
        press(page, key)
    assert stored(server, session) == []
    expect(page.locator("#results > .tile").nth(10)).to_be_in_viewport(ratio=1)
    assert f'href="{session}"' not in server.client.get("/").text

    third = int(page.get_attribute("#results > .tile:nth-child(3) .yes", "value"))
    act(page, "#results > .tile:nth-child(3) .yes")
    assert stored(server, session) == [(third, True)]
    assert f'href="{session}"' in server.client.get("/").text

    page.click("#improve")
    expect(page.locator(".card.current")).to_be_in_viewport(ratio=1)
    expect(page.locator("#results > .tile").first).to_be_in_viewport(ratio=1)
    page.click("#close-questions")
    expect(page.locator("#ask")).to_have_count(0)


def test_the_enter_that_opens_the_grid_cannot_send_it_too(page, server):
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    open_grid(page, session := server.start(1, 1), wait_until="load")
    press(page, "Enter")
    assert stored(server, session) == []


def test_the_size_of_tiles_holds_on_every_page(page, server):
    def height(address):
        page.goto(address)
        return page.locator("main .tiles > .tile").first.bounding_box()["height"]

    addresses = ("/collections/1", server.start(1, 1))
    before = [*map(height, addresses)]
    page.click("#tile-size-button")
    page.keyboard.press("Home")
    assert all(height(each) < 0.6 * old for each, old in zip(addresses, before, strict=True))
