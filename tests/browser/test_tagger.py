from playwright.sync_api import expect

from tests.browser.support import press, settle, violations
from tests.browser.test_classifier import labels, on_screen
from tests.kinds.classifiers.support import classifier, teach
from tests.kinds.taggers.support import said, tagger


def select(page, first, last):
    """The ids of the results from the one to the other."""
    page.locator("#results label").nth(first).click()
    page.locator("#results .face").nth(last).click(modifiers=["Shift"])
    expect(page.locator("#many-size")).to_have_text(f"{last - first + 1} selected")
    return page.locator("#results :checked").evaluate_all("all => all.map(box => +box.value)")


def test_tags_are_answered_by_keys_in_a_grid_and_many_at_once(page, server):
    route = tagger(server, 1, ["round", "<i>"])
    page.goto(f"{route}?show=unsure&of=1")
    first = on_screen(page)
    page.keyboard.type("121/new\n\n")
    expect(page.locator("#save-ticks span")).to_have_text("Save: <i>, new")
    page.keyboard.press("Escape")
    press(page, "Enter")
    assert said(server, route) == {first: (["<i>", "new"], None)}
    press(page, "u")
    assert on_screen(page) == first and said(server, route) == {}
    expect(page.locator("#save-ticks span")).to_have_text("Save: <i>, new")

    chosen = select(page, 1, 3)
    assert violations(page, "#ask, #many") == []
    press(page, "n")
    assert said(server, route) == dict.fromkeys(chosen, ([], ["round"]))
    press(page, "u")

    page.goto(f"{route}?mode=grid&confirm=2&side=missed")
    expect(page.locator("#batch button[aria-disabled]")).to_have_count(0)
    page.keyboard.press("2")
    expect(page.locator("#confirm-words")).to_have_text("Save 1 with <i>, 7 without")
    press(page, "Enter")
    no = ([], ["<i>"])
    assert [*said(server, route).values()] == [no, (["<i>"], []), *[no] * 6]


def test_many_pictures_get_a_class_in_one_step(page, server):
    route = teach(server, classifier(server, 1))
    before = labels(server, route)
    page.goto(route)
    page.get_by_role("link", name="Least sure of").first.click()
    settle(page)
    chosen = select(page, 0, 2)
    press(page, "7")  # The key is the selection's, and does not answer the question.
    assert labels(server, route) == before + [(id, "7") for id in chosen]
    expect(page.locator("#many")).to_be_hidden()
    press(page, "u")
    assert labels(server, route) == before
