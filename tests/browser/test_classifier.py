from playwright.sync_api import expect

from tests.browser.support import act, intercept, paths, press, settle
from tests.kinds.classifiers.support import class_ids, classifier, teach
from tests.support import until

# The page confirms only the pictures that an observer like this one has reported.
UNTIL_DRAWN = "new Promise((done) => new IntersectionObserver(() => done()).observe(document.body))"


def labels(server, route):
    return [(each["image_id"], each["class"]) for each in server.items(f"{route}/labels")]


def on_screen(page):
    """The id of the picture, once it can be answered."""
    picture = page.locator(".card.current img").first
    expect(picture).to_have_js_property("complete", True)
    return int(page.get_attribute(".card.current", "data-question").split("-")[0])


def test_keys_and_typed_names_answer_the_picture_on_the_screen(page, server):
    route, meant = classifier(server, 1, ["round", "straight"], batch_size=2), []
    page.goto(f"{route}?show=answers")
    for key, name in [("2", "straight"), ("0", "none of these"), (" ", None)]:
        meant.append((on_screen(page), name))
        press(page, key)
    meant.append((on_screen(page), page.inner_text(".card.current [data-guess] strong")))
    press(page, "Enter")

    page.keyboard.press("/")
    for typed, name in [("STR\n", "straight"), ("bent\n\n", "bent")]:
        meant.append((on_screen(page), name))
        page.keyboard.type(typed)
        expect(page.locator("#tally")).to_have_text(f"{len(meant)} answers")
        settle(page)
    page.keyboard.press("Escape")
    assert labels(server, route) == meant

    # While no reply comes, keys answer the pictures that are in hand, and then nothing.
    held = []
    intercept(page, "**/answer*", lambda request: held.append(request), times=1)
    while page.locator(".card.current").count():
        meant.append((on_screen(page), "bent"))
        page.keyboard.press("3")
    page.keyboard.press("1")
    until(lambda: page.title() and held)[0].continue_()
    settle(page)
    assert labels(server, route) == meant and len(meant) == 9


def test_wrong_guesses_are_moved_by_click_drag_and_key_and_a_class_is_merged(page, server):
    route = teach(server, classifier(server, 1, name="grid"), 2)
    id_of, before = class_ids(server, route), labels(server, route)
    page.goto(f"{route}?mode=grid&confirm={id_of['3']}&show=sure&of={id_of['3']}")
    tiles, shown = page.locator("#questions > .tile"), paths(page, "#questions")
    for key in ["ArrowRight", "ArrowDown", "8"]:
        page.keyboard.press(key)
    tiles.nth(1).click()
    page.click(f"#say-{id_of['5']}")
    tiles.nth(2).drag_to(page.locator("#say-0"))
    tiles.nth(7).click()
    words = "Confirm 4 as 3, move 3, skip 1"
    page.reload()  # The marks outlast the page.
    expect(page.locator("#confirm:not([aria-disabled])")).to_contain_text(words)
    page.evaluate(UNTIL_DRAWN)
    press(page, "Enter")
    path_of = {image["id"]: image["path"] for image in server.images(1)}
    given = [(path_of[id], name) for id, name in labels(server, route)[len(before) :]]
    assert given == [
        *zip(shown, ["3", "5", "none of these", "3", "8", "3", "3", None], strict=True)
    ]
    press(page, "u")
    expect(page.locator("#confirm")).to_contain_text(words)
    assert paths(page, "#questions") == shown and labels(server, route) == before

    page.click("#edit-class-button")
    page.select_option("#merge-into", label="9")
    act(page, "[data-verb=merge_class] button")
    expect(page.locator("#edit-class")).to_be_hidden()
    expect(page.locator("#sorted")).to_contain_text("9 ")
    nines = server.items(f"{route}/results", **{"class": "9"})
    page.click("#keep-this")
    page.press("#keep-name", "Enter")
    expect(page.locator("#album-status")).to_contain_text(f"{len(nines)} pictures")


def test_the_export_menu_leads_through_the_guesses_of_a_test_set_and_back(page, server):
    route = teach(server, classifier(server, 1, name="held out"), 3)
    page.goto(route)
    page.click("#export-button")
    expect(page.locator("#export-count")).to_contain_text("300 pictures")
    expect(page.locator("#confirm-guesses")).to_be_hidden()
    page.select_option("#format", "csv")
    page.fill("#export-split", "95,5")
    expect(page.locator("#export-count")).to_contain_text("of 15 in test")
    page.click("#confirm-guesses")
    expect(page.locator("#settling")).to_contain_text("Still to confirm in test")
    first = paths(page, "#questions")
    while page.locator("#questions").count():
        page.evaluate(UNTIL_DRAWN)
        expect(page.locator("#confirm")).to_be_enabled()
        press(page, "Enter")
        if first:
            press(page, "u")
            assert paths(page, "#questions") == first
            first = None
    page.click("#export-now")
    expect(page.locator("#export-count")).to_contain_text("lists 300 pictures.The split has 285")
    expect(page.locator("#export-count")).not_to_contain_text("guessed")
    expect(page.locator("#confirm-guesses")).to_be_hidden()
