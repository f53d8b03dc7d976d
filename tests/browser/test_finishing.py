import re
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.support import paths, route_of, settle
from tests.support import digit_of, put, serving


def answer_until(page, selector):
    for _ in range(80):
        if page.locator(selector).count():
            return
        tally = page.inner_text("#tally")
        page.keyboard.press("y" if paths(page, ".card.current")[0].startswith("0/") else "n")
        expect(page.locator("#tally")).not_to_have_text(tally)
        settle(page)
    pytest.fail(f"{selector} never came")


def test_from_a_query_to_a_downloaded_zip(page, server, digits_folder):
    page.goto("/collections/1")
    page.locator("button.face").first.click()
    session = route_of(page)
    page.keyboard.press("m")
    page.wait_for_url("**mode=one**")
    answer_until(page, ".settled")
    page.click("#begin-check")
    page.wait_for_url("**mode=check")
    answer_until(page, "#report")
    expect(page.locator("#report")).to_contain_text("100%")
    page.locator("#line + .tile [name=line_after]").click()
    settle(page)
    matches = server.get(f"{session}/results")["matches"]
    expect(page.locator("#matches")).to_have_text(f"{matches} matches")
    page.click("#export-button")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    archive = zipfile.ZipFile(download.value.path())
    assert archive.namelist() == [*paths(page, "#results")[:matches], "morelike.csv"]
    assert {f"0/{file.name}" for file in (digits_folder / "0").iterdir()} < set(archive.namelist())


def test_filter_crop_import_and_reuse(page, server, tmp_path):
    page.goto(session := server.start(1, 1))
    page.click("#filter-button")
    page.fill("#subfolder", "3")
    page.keyboard.press("Enter")
    expect(page.locator("#filtered")).to_contain_text("Only in 3")
    assert {path[0] for path in paths(page, "#results") + paths(page, "#questions")} == {"3"}
    page.click("#filtered button")
    expect(page.locator("#filtered")).to_have_count(0)

    page.click("#crop")
    page.drag_and_drop(
        "#stage", "#stage", source_position={"x": 9, "y": 9}, target_position={"x": 200, "y": 300}
    )
    page.click("text=Search with this part")
    assert route_of(page) == session and server.get(session)["query"]["image_ids"] == []

    page.click("[popovertarget=menu]")
    page.click("[popovertarget=import]")
    page.set_input_files(
        "#import [type=file]", put(tmp_path, "t.csv", b"path;label\n0001.png;no\n")
    )
    page.click("#import .primary")
    page.click("text=Show the results")
    expect(page.locator("#tally")).to_contain_text("1 no")

    page.click("#export-button")
    with page.expect_download() as download:
        page.click("text=Save as a model")
    page.goto("/collections/1")
    page.click("[popovertarget=open-model]")
    page.set_input_files("#open-model [type=file]", download.value.path())
    page.click("#open-model .primary")
    assert route_of(page) != session
    expect(page.locator("#tally")).to_contain_text("1 no")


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


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation_on_any_page(page, server, tmp_path, scheme):
    session, attribute = server.taught(1, server.images(1)[0]), server.attribute(1)
    server.answer_pairs(attribute, digit_of), server.post(f"{session}/check")
    links = [
        server.post(f"{taught}/links", {"name": "one"})["url"] for taught in (session, attribute)
    ]
    pages = [
        *(
            "/",
            "/sessions",
            "/docs",
            *links,
            f"/colleagues{session}",
            f"/together?id={attribute[12:]}",
        ),
        *(f"/collections/1{rest}" for rest in ("", "/skipped", "/remove", "/crop?image_id=1")),
        *(
            f"{session}?{rest}"
            for rest in ("show=line", "mode=one&show=answers", "mode=check", "picture=2")
        ),
        *(f"{attribute}?{rest}" for rest in ("", "mode=grades&show=answers")),
    ]
    page.emulate_media(color_scheme=scheme)
    found, options = [], {"resultTypes": ["violations"], "preload": False}

    def inspect(what, part=None):
        violations = Axe().run(page, part, options).response["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        found.extend((what, v["id"], v["nodes"][0]["html"][:120]) for v in serious)

    with serving(tmp_path, env={"MORELIKE_TOKEN": "a-token-for-the-tests"}) as locked:
        page.goto(locked.url)
        inspect("sign-in")
    for path in pages:
        page.goto(path)
        page.wait_for_selector(
            ".opblock" if path == "/docs" else "dialog[open]" if "picture=" in path else "main"
        )
        inspect(path)
    for path in (session, attribute, "/collections/1"):
        page.goto(path)
        for menu in page.locator(".menu").all():
            menu.evaluate("menu => menu.showPopover()")
            inspect(f"a menu of {path}", ".menu:popover-open")
    assert found == []
