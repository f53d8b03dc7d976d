import pytest

from tests.browser.support import violations
from tests.kinds.classifiers.support import classifier, give
from tests.support import digit_of, serving


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation_on_any_page(page, server, tmp_path, scheme):
    session, attribute = server.taught(1, server.images(1)[0]), server.attribute(1)
    server.answer_pairs(attribute, digit_of), server.post(f"{session}/check")
    links = [
        server.post(f"{taught}/links", {"name": "one"})["url"] for taught in (session, attribute)
    ]
    album = server.post("/albums", {"collection_id": 1, "name": scheme, "image_ids": [1, 2]})
    classes = classifier(server, 1, ["a", "b"])
    give(server, classes, {1: "a", 2: "b", 11: "b"})
    pages = [
        f"/albums/{album['id']}",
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
            for rest in (
                "show=line",
                "mode=grid",
                "mode=one&show=answers",
                "mode=check",
                "picture=2",
            )
        ),
        *(f"{attribute}?{rest}" for rest in ("", "mode=grades&show=answers")),
        classes if scheme == "light" else f"{classes}?mode=grid&show=odds",
    ]
    page.emulate_media(color_scheme=scheme)
    found = []

    def inspect(what, part=None):
        found.extend((what, *each) for each in violations(page, part))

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
