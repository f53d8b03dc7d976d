"""Where the match lies, and drawing a box, in the large view. The chips of suggested words."""

import io
import threading

import httpx2
import pytest
import uvicorn
from PIL import Image
from playwright.sync_api import expect

from morelike.web.application import create_app
from tests import quarters
from tests.browser.support import act, open_grid, press
from tests.colours import give_vocabulary
from tests.support import Api, encoded, index, put, until


@pytest.fixture
def server(browser, library, folder, monkeypatch):
    """It runs in this process, which alone knows the encoder. Image 1 is stored on its side."""
    upright = Image.open(io.BytesIO(quarters.scene(1001, 1))).resize((40, 80), Image.NEAREST)
    exif = Image.Exif()
    exif[274] = 6
    put(folder, "a.png", encoded(upright.rotate(90, expand=True), exif=exif))
    index(library, quarters.draw_scenes(folder), encoder=quarters.register(monkeypatch))
    running = uvicorn.Server(uvicorn.Config(create_app(library), port=0, log_config=None))
    (thread := threading.Thread(target=running.run)).start()
    until(lambda: running.started)
    port = running.servers[0].sockets[0].getsockname()[1]
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        yield Api(client)
    running.should_exit = True
    thread.join()


def test_the_match_is_outlined_and_a_box_is_drawn_by_mouse_touch_and_keys(page, server):
    def at(across, down):
        """The picture is half as wide as it is high, and lies in the middle of the stage."""
        x, y, width, height = page.locator("#viewer .large").bounding_box().values()
        return {"x": x + width / 2 + (across - 0.5) * height / 2, "y": y + down * height}

    def saved():
        press(page, "Enter")
        expect(page.locator("#box-editor[open]")).to_have_count(0)
        return [each["box"] for each in server.items(f"{session}/boxes")]

    def begin():
        page.keyboard.press("b")
        expect(page.locator("#box-editor [type=range]").first).to_be_focused()

    session = server.start(1, query={"text": "red", "image_ids": [1]})
    page.goto(f"{session}?picture=1")
    outline = page.locator("#match").bounding_box()
    assert {"x": outline["x"], "y": outline["y"]} == pytest.approx(at(0.5, 0), abs=3)
    assert outline["height"] == pytest.approx(2 * outline["width"], abs=6)
    page.keyboard.press("w")
    page.reload()
    expect(page.locator("#toggle-match")).to_contain_text("Show", use_inner_text=True)
    expect(page.locator("#match")).to_be_hidden()

    begin()
    page.mouse.move(**at(0.8, 0.4)), page.mouse.down(), page.mouse.move(**at(0.3, 0.1))
    page.mouse.up()
    assert saved() == [[0.3, 0.1, 0.8, 0.4]]
    begin()
    page.keyboard.press("ArrowRight")
    assert saved() == [[0.31, 0.1, 0.8, 0.4]]
    begin()
    screen = page.context.new_cdp_session(page)
    for kind, points in (("Start", [at(0.1, 0.5)]), ("Move", [at(0.6, 0.9)]), ("End", [])):
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert saved() == [[0.1, 0.5, 0.6, 0.9]]

    begin()
    page.keyboard.press("Escape")
    act(page, "[data-action=remove_box]")
    assert server.items(f"{session}/boxes") == []


def test_a_chip_keeps_the_focus_so_that_enter_sends_no_grid(page, server, monkeypatch, tmp_path):
    give_vocabulary(monkeypatch, tmp_path, quarters.Quarters)
    open_grid(page, server.start(1, 1))
    for action, then in (("refuse_word", "refuse_word"), ("accept_word", "forget_word")):
        page.locator(f"#words-above [data-action={action}]").first.focus()
        press(page, "Enter")
        assert page.evaluate("document.activeElement.dataset.action") == then
