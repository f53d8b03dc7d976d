"""An answer is stored only for what the user saw and meant."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import (
    act,
    import_table,
    in_grid,
    intercept,
    on_screen,
    open_grid,
    paths,
    press,
    settle,
    stored,
)
from tests.support import encoded, noise, put, until


def test_the_grid_is_renewed_when_the_import_box_is_closed_with_escape(page, server):
    open_grid(page, session := server.start(1, 1))
    first, path = in_grid(page)[0], paths(page, "#questions")[0]
    import_table(page, f"path,label\n{path},yes")
    page.keyboard.press("Escape"), page.keyboard.press("Escape")
    assert first not in in_grid(page)
    act(page, "#rest-skip")
    assert dict(stored(server, session))[first] is True


@pytest.mark.parametrize(("button", "rest"), [("#rest-skip", None), ("#rest-no", False)])
def test_an_old_grid_leaves_the_answers_of_a_second_tab(page, server, button, rest):
    open_grid(page, session := server.start(1, 1))
    first, second, *others = in_grid(page)
    server.label(session, {first: True, second: False})
    page.keyboard.press("2")  # A mark is meant, so it does replace the other answer.
    act(page, button)
    assert dict(stored(server, session)) == {first: True, second: True} | dict.fromkeys(
        others, rest
    )
    expect(page.locator("#last-step")).to_contain_text("1 question had been answered elsewhere")


def test_a_skip_on_a_scale_leaves_the_answer_of_a_second_tab(page, server):
    page.goto(attribute := server.attribute(1))
    server.answer_pairs(attribute, lambda image: image["id"], first=1)
    given = server.items(f"{attribute}/comparisons")
    press(page, "Space")
    assert server.items(f"{attribute}/comparisons") == given


def test_a_second_enter_does_not_answer_the_next_grid(page, server):
    open_grid(page, session := server.start(1, 1))
    page.clock.install(), page.clock.pause_at("2099-01-01")
    press(page, "Enter"), press(page, "Enter")
    assert len(stored(server, session)) == 10
    page.clock.resume()
    expect(page.locator("#rest-no")).to_be_enabled()
    press(page, "Enter")
    assert len(stored(server, session)) == 20


@pytest.mark.parametrize("start", [0, 1], ids=["from the query", "from a result"])
def test_keys_in_the_large_view_go_to_the_picture_that_it_has_turned_to(page, server, start):
    open_grid(page, session := server.start(1, 1))
    results, held = server.items(f"{session}/results")[start:], []
    page.locator("#results .face").nth(start).click()
    expect(page.locator("#viewer")).to_be_visible()
    intercept(page, "**/pictures/*", lambda route: held.append(route))
    for key in ("y", "ArrowRight", "y", "y", "ArrowRight", "n"):
        page.keyboard.press(key)
    assert paths(page, "#viewer .large") == [results[2]["path"]]
    settle(page)
    expected = [
        (image["id"], said) for image, said in zip(results, [True, True, False], strict=False)
    ]
    assert stored(server, session) == expected[1 - start :]


@pytest.mark.parametrize("key", ["ArrowDown", "Space"])
def test_keys_scroll_the_ranking_once_the_pair_is_off_the_screen(page, server, key):
    server.compare(attribute := server.attribute(1), (1, 2, "left"))
    page.goto(attribute)
    page.evaluate("scrollTo(0, 400)")
    page.keyboard.press(key)
    page.wait_for_function("() => scrollY > 400")
    settle(page)
    assert server.get(attribute)["comparisons"] == 1


def test_marks_outlast_a_change_of_tab_and_of_method(page, server):
    open_grid(page, server.start(1, 1))
    grid = in_grid(page)
    page.keyboard.press("2"), page.keyboard.press("0")
    act(page, "#result-5 .no")  # The server would now choose other questions.
    page.click(".tabs >> text=Unanswered")
    page.wait_for_url("**show=unanswered*")
    until(lambda: in_grid(page) == grid, 30)
    (
        page.click("#method-button"),
        page.select_option("#method", "more"),
        page.keyboard.press("Escape"),
    )
    settle(page)
    marked = page.locator("#questions :checked").evaluate_all("all => all.map(box => +box.value)")
    assert marked == [grid[1], grid[9]]


@pytest.mark.parametrize("fault", [{}, {"status": 502, "body": ""}], ids=["no reply", "a proxy's"])
def test_answers_that_failed_are_shown_and_can_be_tried_again(page, server, fault):
    session, held, expected = server.start(1, 1), [], []
    page.goto(f"{session}?mode=one")
    intercept(page, "**/answer*", lambda route: held.append(route), times=1)
    for key in "yn":
        expected.append((on_screen(page), key == "y"))
        page.keyboard.press(key)
    page.click(".tabs >> text=Answers")  # Leaving now would hide the failure.
    route = until(lambda: page.wait_for_timeout(1) or held)[0]
    route.fulfill(**fault) if fault else route.abort()
    settle(page)
    expect(page.locator("#notice")).to_contain_text("not saved")
    assert stored(server, session) == expected[1:]
    act(page, "#try-again")
    assert stored(server, session) == expected[::-1]
    expect(page.locator("#notice")).to_be_hidden()
    page.faults.clear()


def test_a_reply_that_cannot_be_shown_does_not_stop_the_queue(page, server):
    page.goto(f"{(session := server.start(1, 1))}?mode=one")
    page.evaluate("""() => {
        const swap = htmx.swap;
        htmx.swap = function (options) {
            if (options.swap !== "outerMorph") return swap.call(this, options);
            htmx.swap = swap;
            throw new Error("broken");
        };
    }""")
    press(page, "y")
    expect(page.locator("#notice")).to_contain_text("could not show")
    press(page, "n")
    assert [said for _, said in stored(server, session)] == [True, False]


def test_a_folded_tile_shows_its_files_and_an_answer_covers_them_all(page, server, folder):
    for seed in range(20):
        put(folder, f"{seed:02}.png", seed)
    put(folder, "copy.png", 7), put(folder, "small.png", encoded(noise(7, (36, 27))))
    id = server.post(
        "/collections", {"folder": str(folder), "name": "folded", "encoder": "pixels"}
    )["id"]
    server.settled(id)
    images = {image["path"]: image["id"] for image in server.images(id)}
    open_grid(page, session := server.start(id, images["00.png"], fold=True))
    act(page, ".tile:has(.files) [title='No to all 3 files']")
    trio = ("07.png", "copy.png", "small.png")
    assert sorted(stored(server, session)) == sorted((images[path], False) for path in trio)
    page.click(".files")
    expect(page.locator("#covers")).to_contain_text(
        "This tile holds 3 files. Yes and No cover them all"
    )
    assert sorted(paths(page, "#members")) == [*trio]
    act(page, f"#member-{images['small.png']} .yes")
    assert [id for id, said in stored(server, session) if said] == [images["small.png"]]
    server("DELETE", f"/collections/{id}")


def hold(page, pattern):
    """Holds the next such request back. The result lets it go on, or lets a test fail it."""
    held = []
    intercept(page, pattern, lambda route: held.append(route), times=1)
    return lambda: until(lambda: page.wait_for_timeout(1) or held)[0]


@pytest.mark.parametrize(("width", "answered"), [(1280, 10), (360, 1)])
def test_a_picture_that_the_screen_hides_gets_no_answer(page, server, width, answered):
    page.set_viewport_size({"width": width, "height": 600})
    open_grid(page, session := server.start(1, 1))
    grid = in_grid(page)
    expect(page.locator("#questions > .tile").nth(answered - 1)).to_be_in_viewport(ratio=0.5)
    act(page, "#rest-no")
    assert [id for id, _ in stored(server, session)] == grid[:answered]
    assert in_grid(page)[: 10 - answered] == grid[answered:]


def test_the_first_grid_cannot_be_sent_before_its_pictures_have_loaded(page, server):
    intercept(page, "**/thumbnail*", lambda route: None)
    open_grid(page, session := server.start(1, 1), wait_until="domcontentloaded")
    press(page, "Enter")
    assert stored(server, session) == []


def test_a_failed_answer_stays_on_show_while_others_are_given(page, server):
    open_grid(page, session := server.start(1, 1))
    intercept(page, "**/decide*", lambda route: route.abort(), times=1)
    act(page, "#result-5 .no"), act(page, "#results .yes")
    act(page, "#try-again")
    assert [said for _, said in stored(server, session)] == [True, False]
    page.faults.clear()


def test_a_key_right_after_undo_does_not_answer_the_question_that_is_leaving(page, server):
    page.goto(f"{(session := server.start(1, 1))}?mode=one")
    first, undo = on_screen(page), hold(page, "**/undo*")
    press(page, "y")
    page.keyboard.press("u"), page.keyboard.press("n")
    undo().continue_()
    settle(page)
    assert stored(server, session) == [] and on_screen(page) == first


def test_an_undo_whose_reply_was_lost_is_not_repeated(page, server):
    session = server.taught(1, server.images(1)[0], rounds=2)
    open_grid(page, session)
    undo = hold(page, "**/undo*")
    page.keyboard.press("u")
    undo().fetch(), undo().abort()
    settle(page)
    act(page, "#try-again")
    assert len(stored(server, session)) == 10
    expect(page.locator("#last-step")).to_contain_text("Undid")
    page.faults.clear()


def test_a_refusal_behind_a_grid_leaves_the_page_up_to_date(page, server):
    open_grid(page, server.taught(1, server.images(1)[0], rounds=1))
    grid, answer = in_grid(page), hold(page, "**/answer*")
    page.click("#rest-no")
    page.fill("#cutoff", "-1"), page.press("#cutoff", "Enter")
    answer().continue_()
    until(lambda: not set(in_grid(page)) & set(grid), 30)
    expect(page.locator("#notice")).to_contain_text("whole number")
    page.faults.clear()


def test_the_line_goes_where_the_page_showed_it_and_an_export_waits_for_it(page, server):
    open_grid(page, session := server.taught(1, server.images(1)[0], rounds=1))
    shown, placing = paths(page, "#results")[:50], hold(page, "**/line_after*")
    sevens = [image for image in server.images(1) if image["path"][0] == "7"][:4]
    server.label(session, {image["id"]: True for image in sevens}, annotator="other")
    page.locator("#results > .tile").nth(49).locator("[name=line_after]").click()
    page.click("#export-button"), page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
        placing().continue_()
    exported = {line.split(",")[0] for line in download.value.path().read_text().splitlines()[1:]}
    assert exported == {*shown, *(image["path"] for image in sevens)}


def test_undo_returns_a_grid_with_its_marks_and_never_pushes_a_mark_out(page, server):
    def marked():
        return page.locator("#questions :checked").evaluate_all("all => all.map(box => +box.value)")

    open_grid(page, server.start(1, 1))
    first = in_grid(page)
    page.keyboard.press("2"), page.keyboard.press("0")
    act(page, "#result-5 .no"), press(page, "u")
    assert (in_grid(page), marked()) == (first, [first[1], first[9]])
    press(page, "Enter")
    page.keyboard.press("1")
    press(page, "u")
    assert (in_grid(page), marked()) == (first, [first[1], first[9]])
