"""The main flows in Firefox and WebKit, by Selenium: Playwright cannot drive Debian's builds."""

import csv
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from tests.support import serving, until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="WebKitGTK")]


def program(name):
    """Given no path, Selenium would go and download the program."""
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # It must not call its maker's services.
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(home))
    service = webdriver.FirefoxService(program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit(home):
    """It has no headless mode, so it gets a virtual screen."""
    path = program("WebKitWebDriver")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {
                "HOME": str(home),
                "DISPLAY": f":{screen.stdout.readline().strip()}",
            }
            with webdriver.WebKitGTK(service=WebKitService(path, env=env)) as driver:
                yield driver
        finally:
            screen.terminate()


class Page:
    def __init__(self, driver, url, downloads):
        self.driver, self._url, self.downloads = driver, url, downloads

    def open(self, path):
        self.driver.get(self._url + path)

    def find(self, selector):
        return until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), 30)[0]

    def each(self, selector, expression):
        """The value of a script's expression for each `element`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(element => {expression})"
        return self.driver.execute_script(script, selector) or []  # None while a page unloads.

    def questions(self, selector):
        return [int(id) for id in self.each(selector, "element.dataset.question")]

    def shows(self, selector, words):
        until(lambda: words in "".join(self.each(selector, "element.innerText")), 30)

    def press(self, *keys):
        """Each key waits for the server's reply to the one before."""
        for key in keys:
            ActionChains(self.driver).send_keys(key).perform()
            self.settle()

    def click(self, selector):
        ActionChains(self.driver).click(self.find(selector)).perform()

    def settle(self):
        self.find("#workspace:not([aria-busy])")


@pytest.fixture(scope="module")
def server(tmp_path_factory, digits_folder):
    with serving(tmp_path_factory.mktemp("data"), digits_folder, "--encoder", "pixels") as api:
        api.settled(1)
        yield api


@pytest.fixture(scope="module", params=[firefox, webkit])
def page(request, server, tmp_path_factory):
    with request.param(home := tmp_path_factory.mktemp("home")) as driver:
        driver.set_window_size(1400, 1000)
        yield Page(driver, server.url, home)


def stored(server, session):
    return {label["image_id"]: label["relevant"] for label in server.items(f"{session}/labels")}


def test_a_search_is_answered_in_the_grid_and_undone(page, server):
    page.open(f"{(session := server.start(1, 1))}?mode=grid")
    asked = page.questions("#questions > *")
    page.click("#questions .face")
    page.press("3", Keys.ENTER)
    assert stored(server, session) == {id: id in (asked[0], asked[2]) for id in asked}
    assert len(following := page.questions("#questions > *")) == 10 and not {*asked} & {*following}
    assert page.each("#questions input:checked", "element.value") == []
    page.press("u")
    assert stored(server, session) == {} and {*page.questions("#questions > *")} == {*asked}


def test_a_search_is_answered_one_by_one_and_undone(page, server):
    page.open(f"{(session := server.start(1, 1))}?mode=one")
    given = {}
    for key, said in [("y", True), (Keys.SPACE, None), ("n", False)]:
        given[page.questions(".card.current")[0]] = said
        page.press(key)
    assert stored(server, session) == given and len(given) == 3
    page.press("u")
    assert page.questions(".card.current") == [given.popitem()[0]]
    assert stored(server, session) == given


def test_a_scale_is_named_and_answered_by_key_and_by_mouse(page, server):
    page.open("/collections/1")
    page.click("#new-scale-button")
    page.find("#scale-name").send_keys(name := f"bold in {page.driver.name}", Keys.ENTER)
    page.shows("h1", name)
    until(lambda: page.driver.execute_script("return document.readyState") == "complete")
    attribute = page.find("#workspace").get_attribute("data-url")
    page.press(Keys.LEFT, Keys.DOWN, Keys.LEFT, "u")
    page.click(".card.current [data-say=right]")
    page.settle()
    sides = [each["answer"] for each in server.items(f"{attribute}/comparisons")]
    assert sides == ["left", "same", "right"] and page.each(".strip img", "element.alt")


def test_a_colleague_gets_a_link_answers_enlarges_and_undoes(page, server):
    page.open(f"/colleagues{(session := server.start(1, 1))}")
    page.find("#name").send_keys("one", Keys.ENTER)
    until(lambda: "".join(page.each("[data-link]", "element.value")).startswith("http"), 30)
    page.driver.get(page.find("[data-link]").get_property("value"))
    page.press("y", "f", "n")  # The large view takes no answer.
    until(lambda: page.each("#enlarged[open] img", "element.naturalWidth") == [64], 30)
    page.press(Keys.ESCAPE, "n", "y", "u")
    page.shows("#outcome", "Undid: your answer “Yes”")
    given = [(each["annotator"], each["relevant"]) for each in server.items(f"{session}/labels")]
    assert given == [("one", True), ("one", False)]


def test_an_export_is_downloaded(page, server):
    page.open(session := server.taught(1, server.images(1)[0]))
    page.click("#export-button")
    Select(page.find("#format")).select_by_value("csv")
    page.click("#export .primary")
    expected = server.table(session, scope="matches")
    assert len(expected) > 10

    def downloaded():
        files = page.downloads.rglob("*.csv")
        return [list(csv.DictReader(file.read_text("utf-8-sig").splitlines())) for file in files]

    until(lambda: downloaded() == [expected], 30)
