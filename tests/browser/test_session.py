import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import (
    intercept,
    on_screen,
    open_grid,
    paths,
    press,
    route_of,
    settle,
    stored,
)
from tests.support import encoded, noise, put, until


def eights_on_top(page):
    return sum(path.startswith("8/") for path in paths(page, "#results")[:30])


def first_eight(page):
    page.goto("/")
    page.click("#shelf a")
    eight = page.locator("#pictures .face", has=page.locator("img[alt^='8/']")).first
    while not eight.count():  # The grid loads as it scrolls.
        page.mouse.wheel(0, 2000)
    eight.click()
    return page.locator("#viewer button[name=image_id]")


def test_three_rounds_by_mouse_give_better_results(page):
    first_eight(page).click()
    page.click("#improve")
    page.click(".tabs >> text=Grid")
    page.wait_for_selector("#batch")
    before = eights_on_top(page)
    for _ in range(3):
        for eight in page.locator("#questions .face", has=page.locator("img[alt^='8/']")).all():
            eight.click()
        page.click("#rest-no")
        settle(page)
    yes, no = map(int, re.findall(r"\d+", page.inner_text("#tally")))
    assert yes + no == 30 and eights_on_top(page) > max(before, 25)
    expect(page.locator("#matches")).to_contain_text("matches")


def test_three_rounds_by_keyboard_give_better_results(page):
    first_eight(page).press("Enter")
    for key, mode in (("i", "one"), ("m", "grid")):
        route_of(page)
        page.keyboard.press(key)
        page.wait_for_url(f"**mode={mode}**")
    before = eights_on_top(page)
    for place, path in enumerate(paths(page, "#questions"), 1):
        if path.startswith("8/"):
            page.keyboard.press(str(place % 10))
    page.keyboard.press("Enter")
    page.keyboard.press("m")  # At once: the page must save the batch before it leaves.
    page.wait_for_url("**mode=one**")
    second_looks = 0  # They add no answer. Which questions come depends on what was fetched ahead.
    for _ in range(20):
        second_looks += page.locator(".card.current .second-look").count()
        page.keyboard.press("y" if paths(page, ".card.current")[0].startswith("8/") else "n")
        settle(page)
    yes, no = map(int, re.findall(r"\d+", page.inner_text("#tally")))
    assert yes + no + second_looks == 30 and eights_on_top(page) > max(before, 25)


def test_keys_faster_than_the_server_go_to_the_picture_on_the_screen(page, server):
    session, held, expected = server.start(1, 1), [], []
    page.goto(f"{session}?mode=one")
    intercept(page, "**/answer*", lambda route: held.append(route), times=1)
    for key, said in [("y", True), ("n", False), ("Space", None), ("N", False), ("y", True)]:
        expected.append((on_screen(page), said))
        page.keyboard.press(key)
    waiting = on_screen(page)
    assert stored(server, session) == []
    until(lambda: page.wait_for_timeout(1) or held)[0].continue_()
    settle(page)
    assert stored(server, session) == expected and on_screen(page) == waiting
    page.keyboard.press("u")
    settle(page)
    assert stored(server, session) == expected[:-1] and on_screen(page) == expected[-1][0]


@pytest.mark.parametrize("key", ["y", "n", "Space"])
def test_the_next_picture_is_loaded_and_is_the_one_that_the_method_asks_for(page, server, key):
    session = server.start(1, 1)
    page.goto(f"{session}?mode=one")
    page.wait_for_load_state("networkidle")
    page.keyboard.press(key)
    assert page.locator(".card.current .preview").evaluate("picture => picture.naturalWidth") == 64
    settle(page)
    assert on_screen(page) == server.items(f"{session}/batch")[0]["id"]


def test_an_answer_that_was_not_saved_says_so_and_its_picture_returns(page, server):
    page.goto(f"{server.start(1, 1)}?mode=one")
    question = on_screen(page)
    intercept(page, "**/answer*", lambda route: route.abort())
    page.keyboard.press("y")
    expect(page.locator("#notice")).to_contain_text("not saved")
    assert on_screen(page) == question
    page.faults.clear()


def test_a_double_click_answers_once(page, server):
    session = server.start(1, 1)
    open_grid(page, session)
    page.dblclick("#rest-skip", delay=60)
    settle(page)
    assert [said for _, said in stored(server, session)] == [None] * 10


def test_results_can_be_labelled_and_changed_without_disturbing_the_batch(page, server):
    session = server.start(1, 1)
    open_grid(page, session)
    page.keyboard.press("2")
    questions = paths(page, "#questions")
    page.click("#result-5 .no")
    settle(page)
    assert stored(server, session) == [(5, False)] and paths(page, "#questions") == questions
    expect(page.locator("#questions input:checked")).to_have_count(1)
    page.click(".tabs >> text=Answers")
    page.wait_for_url("**show=answers*")
    for expected in ([(5, True)], []):
        page.click("#result-5 .yes")
        settle(page)
        assert stored(server, session) == expected


def test_the_large_view_has_its_own_address_and_takes_answers(page, server):
    session = server.start(1, 1)
    open_grid(page, session)
    third = server.items(f"{session}/results")[2]
    page.locator("#results .face").nth(1).click()
    expect(page.locator("#viewer")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer")).to_contain_text(third["path"])
    page.reload()
    expect(page.locator("#viewer")).to_contain_text(third["path"])
    page.keyboard.press("n")
    expect(page.locator("#viewer .no")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    assert stored(server, session) == [(third["id"], False)]


def test_the_method_can_be_changed_and_the_search_renamed_and_removed(page, server):
    session = server.start(1, 1)
    open_grid(page, session)
    (
        page.click("#method-button"),
        page.select_option("#method", "apal"),
        page.keyboard.press("Escape"),
    )
    settle(page)
    assert server.get(session)["learner"] == "paper"
    page.click("[popovertarget=menu]")
    page.fill("#new-name", "<i>zeros</i>")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("<i>zeros</i>")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("[popovertarget=menu]")
    page.click("text=Remove this search")
    page.wait_for_url("/collections/1")
    server.refusal(404, "GET", session)


def test_after_scrolling_far_a_reply_holds_what_is_near_and_nothing_moves(page, server):
    def tile_in_the_middle():
        return page.evaluate("""() => [...document.querySelectorAll("#results > .tile")]
            .map(tile => [tile.id, Math.round(tile.getBoundingClientRect().top)])
            .find(([id, top]) => top > innerHeight / 2)""")

    page.set_viewport_size({"width": 1000, "height": 600})
    page.goto(f"{server.start(1, 1)}?mode=one")
    tiles, first = page.locator("#results > .tile"), paths(page, "#results")[:20]
    until(lambda: page.evaluate("scrollBy(0, 3000)") or tiles.count() >= 240, 30)
    before = tile_in_the_middle()
    page.keyboard.press("Space")  # A skip, so that the order stays.
    settle(page)
    assert tiles.count() < 140 and tile_in_the_middle() == before
    page.evaluate("scrollBy(0, -1500)")
    until(lambda: (found := tile_in_the_middle()) and found[1] < 450, 30)
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#results")).to_have_attribute("data-skipped", "0")
    assert paths(page, "#results")[:20] == first
    expect(tiles.first).to_be_in_viewport()


def test_questions_are_large_and_whole_and_can_all_be_accepted(page, server, folder):
    for seed in range(11):
        put(folder, f"{seed:02}.png", encoded(noise(seed, (40, 60) if seed > 7 else (60, 40))))
    body = {"folder": str(folder), "name": "shapes", "encoder": "pixels"}
    id = server.settled(server.post("/collections", body)["id"])["id"]
    page.set_viewport_size({"width": 1440, "height": 900})
    open_grid(page, session := server.start(id, server.images(id)[0]["id"]))
    for picture in page.locator("#questions img").all():
        expect(picture).to_be_in_viewport(ratio=0.99)
        short, long = sorted(picture.bounding_box()[side] for side in ("width", "height"))
        assert min(short, long / 1.5) >= 220
    page.click("#questions > .tile:first-child .no")
    press(page, "a")
    assert [said for _, said in stored(server, session)] == [False] + [True] * 9
    server("DELETE", f"/collections/{id}")
