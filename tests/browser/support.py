import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support import until


def chromium_path():
    """The headless shell comes first, since it needs a third less of the processor."""
    names = [os.environ.get("MORELIKE_TEST_CHROMIUM", "chromium-headless-shell")]
    names += ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        "Chromium is not on PATH"
    )


@contextmanager
def chromium():
    path = chromium_path()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def settle(page):
    """Wait until the page has the server's reply to every action."""
    expect(page.locator("#workspace:not([aria-busy])")).to_be_visible()


def route_of(page):
    page.wait_for_selector("#workspace")
    page.wait_for_load_state()
    return page.get_attribute("#workspace", "data-url")


def paths(page, selector):
    return page.locator(f"{selector} img[alt]:not([alt=''])").evaluate_all(
        "all => all.map(i => i.alt)"
    )


def stored(server, session):
    return [(label["image_id"], label["relevant"]) for label in server.items(f"{session}/labels")]


def on_screen(page):
    return int(page.get_attribute(".card.current", "data-question"))


def in_grid(page):
    tiles = page.locator("#questions > .tile")
    return tiles.evaluate_all("all => all.map(tile => Number(tile.dataset.question))")


def act(page, selector):
    page.locator(selector).first.click()
    settle(page)


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def import_table(page, text):
    page.click("[popovertarget=menu]")
    page.click("#menu [popovertarget=import]")
    table = {"name": "answers.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("#import [type=file]", table)
    page.click("#import .primary")
    expect(page.locator("#imported")).to_contain_text("imported")
    settle(page)


def intercept(page, pattern, handler, **options):
    """As `page.route`. On an open page that takes effect a moment later, so this waits for it."""
    page.route(pattern, handler, **options)
    page.route("**/*?probe", lambda route: route.fulfill(body="caught"), times=1)
    probe = "fetch('/api/v1/health?probe').then(reply => reply.text())"
    until(lambda: page.url == "about:blank" or page.evaluate(probe) == "caught", 30)


def open_grid(page, session, **options):
    """It waits, as a user must, until the grid can be sent."""
    page.goto(f"{session}?mode=grid", **options)
    if not options:
        expect(page.locator("#batch button[aria-disabled]")).to_have_count(0)


def violations(page, part=None):
    """The serious faults of accessibility that axe finds."""
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, part, options).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"][:120]) for each in serious]
