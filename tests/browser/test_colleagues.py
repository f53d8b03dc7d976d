import re

from playwright.sync_api import expect

from tests.support import serving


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
