import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import chromium_path, intercept, press, settle
from tests.kinds.classifiers.support import classifier
from tests.support import serving

PHONE = {"width": 390, "height": 844}


def test_below_a_prefix_the_owner_signs_in_and_a_colleague_answers(page, tmp_path, digits_folder):
    env = {"MORELIKE_TOKEN": "a-token-for-the-tests", "MORELIKE_PATH_PREFIX": "/team"}
    with serving(tmp_path, digits_folder, "--encoder", "pixels", env=env) as server:
        server.client.headers["Authorization"] = f"Bearer {env['MORELIKE_TOKEN']}"
        server.settled(1), server.attribute(1)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{server.url}/team/attributes/1")
        page.fill("#token", env["MORELIKE_TOKEN"])
        page.keyboard.press("Enter")
        page.click("[popovertarget=menu]")
        page.click("text=Ask colleagues")
        page.fill("#name", "one")
        page.click("text=Make the link")
        expect(page.locator("[data-link]")).to_have_value(re.compile("^http"))
        link = page.input_value("[data-link]")
        page.context.clear_cookies()
        page.goto(link)
        for key in ("ArrowLeft", "ArrowDown", "ArrowRight"):
            page.keyboard.press(key)
        expect(page.locator("#tally")).to_contain_text("3 of 100")
        page.wait_for_load_state("networkidle")
        given = [(c["annotator"], c["answer"]) for c in server.items("/attributes/1/comparisons")]
        assert given == [("one", "left"), ("one", "same"), ("one", "right")]
        assert all(url.startswith((f"{server.url}/team/", "data:")) for url in requests)


@pytest.fixture
def elsewhere(browser):
    """A page in a browser for which pictures.test, and no other name, leads to this computer.

    To a browser, plain HTTP under such a name is not a secure context, as 127.0.0.1 is. It sends
    fewer headers there, and offers scripts less.
    """
    other = browser.browser_type.launch(
        executable_path=chromium_path(),
        args=[
            "--host-resolver-rules=MAP pictures.test 127.0.0.1, MAP * ~NOTFOUND",
            "--no-proxy-server",
        ],
    )
    page, faults = other.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    yield page
    other.close()
    assert faults == []


def test_a_link_opens_under_another_host_name_than_the_owners(page, elsewhere, library, digits):
    token = "a-token-for-the-tests"
    env = {"MORELIKE_TOKEN": token, "MORELIKE_PUBLIC_URL": "http://pictures.test"}
    with serving(library.settings.data_dir, env=env) as server:
        server.client.headers["Authorization"] = f"Bearer {token}"
        page.goto(f"{server.url}/colleagues{server.start(1, 1)}")
        page.fill("#token", token)
        page.keyboard.press("Enter")
        page.fill("#name", "one")
        page.click("text=Make the link")
        expect(page.locator("[data-link]")).to_have_value(re.compile("^http://pictures.test/a"))
        expect(page.locator("#only-here")).to_have_count(0)
        # The server takes any free port, so the setting could not name it.
        origin = f"http://pictures.test:{server.client.base_url.port}"
        requests = []
        elsewhere.on("request", lambda request: requests.append(request.url))
        elsewhere.goto(page.input_value("[data-link]").replace("http://pictures.test", origin))
        assert not elsewhere.evaluate("isSecureContext")
        assert elsewhere.locator(".card.current img").evaluate("each => each.naturalWidth") == 64
        for key in "ynyu":
            elsewhere.keyboard.press(key)
        expect(elsewhere.locator("#outcome")).to_have_text("Undid: your answer “Yes”")
        given = [(a["annotator"], a["relevant"]) for a in server.items("/sessions/1/labels")]
        assert given == [("one", True), ("one", False)]
        assert all(url.startswith(f"{origin}/") for url in requests)
        elsewhere.goto(f"{origin}/sessions/1")
        expect(elsewhere.locator("h1")).to_have_text("Sign in")


def open_link(page, server, taught, **terms):
    page.goto(server.post(f"{taught}/links", {"name": "one"} | terms)["url"])


def test_on_a_phone_the_question_is_in_sight_with_both_its_pictures(page, server):
    page.set_viewport_size(PHONE | {"height": 720})
    attribute = server.attribute(1, name="likely to be misread by someone who is in a hurry")
    open_link(page, server, attribute, instructions="Look at both of them with great care. " * 12)
    assert page.locator("h1").evaluate("words => words.scrollWidth <= words.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    above, below = (each.bounding_box() for each in page.locator(".card.current img").all())
    assert above["y"] > 0 and above["height"] == below["height"] > 180
    assert below["y"] + below["height"] <= page.locator("#controls").bounding_box()["y"]
    expect(page.locator("#say-right")).to_be_in_viewport(ratio=1)
    expect(page.locator("#say-right")).to_have_text("Bottom", use_inner_text=True)
    page.tap("#say-right")
    settle(page)
    assert [each["answer"] for each in server.items(f"{attribute}/comparisons")] == ["right"]
    page.tap("#undo")
    expect(page.locator("#outcome")).to_have_text(
        "Undid: your answer “Bottom”", use_inner_text=True
    )


def test_the_large_view_is_one_key_or_tap_away_and_takes_no_answer(page, server):
    open_link(page, server, attribute := server.attribute(1, name="enlarged"))
    left, right = (each.evaluate("i => i.src") for each in page.locator(".current img").all())
    large = page.locator("#enlarged img")
    page.keyboard.press("f")
    expect(large).to_have_attribute("src", left)
    assert large.bounding_box()["height"] == 900
    page.keyboard.press("ArrowRight")
    expect(large).to_have_attribute("src", right)
    page.keyboard.press("ArrowDown")
    assert ".png" not in page.content()
    page.keyboard.press("Escape")
    expect(large).to_be_hidden()
    page.set_viewport_size(PHONE)
    page.locator(".current .corner").first.tap()
    expect(large).to_have_attribute("src", left)
    expect(large).to_have_js_property("width", PHONE["height"])
    page.tap("#shrink")
    expect(large).to_be_hidden()
    settle(page)
    assert server.items(f"{attribute}/comparisons") == []


def test_a_judge_joins_an_open_link_and_types_classes_and_waiting_is_not_timed(page, server):
    names = ['a "quoted" one', "Äpfel", *(f"class {number}" for number in range(9))]
    route, held = classifier(server, 1, names), []
    url = server.post(f"{route}/links", {"name": "lab", "judges": 2, "questions": 2})["url"]
    intercept(page, "**/questions/1/left", lambda request: held.append(request))
    page.clock.install()
    page.goto(url)
    page.click("#start", no_wait_after=True)
    expect(page.locator("#find")).to_be_focused()
    page.wait_for_function("() => document.readyState !== 'loading'")
    page.clock.fast_forward(200_000)
    held[0].continue_()
    page.wait_for_load_state()
    page.clock.fast_forward(100_000)
    for typed in ("quot", "nothing fits"):
        page.fill("#find", typed)
        press(page, "Enter")
    expect(page.locator("#no-class")).to_be_visible()
    page.reload()
    page.keyboard.type("apf")
    press(page, "Enter")
    first, second = server.items(f"{route}/labels")
    assert [first["class"], second["class"]] == names[:2]
    assert first["annotator"] == second["annotator"] and page.url.endswith(url)
    assert 100 < first["seconds"] < 200 and second["seconds"] < 100
    page.click("text=Hand this device")
    expect(page.locator("#start")).to_be_visible()
