"""Undo reverses the last step of any kind, says so, and can be redone."""

import re

from playwright.sync_api import expect

from tests.browser.support import (
    act,
    import_table,
    in_grid,
    open_grid,
    paths,
    press,
    route_of,
    stored,
)
from tests.support import digit_of


def last_step(page):
    return expect(page.locator("#last-step"))


def votes(server, route):
    return [
        (a["annotator"], a.get("answer", a.get("relevant")), a["set_aside"])
        for a in server.items(route)
    ]


def test_an_answer_that_was_taken_back_returns_and_a_grid_comes_back_with_its_marks(page, server):
    open_grid(page, session := server.start(1, 1))
    act(page, "#rest-no")
    second = in_grid(page)
    page.keyboard.press("3")
    press(page, "Enter")
    both = stored(server, session)
    page.click(".tabs >> text=Answers")
    act(page, f"#result-{both[0][0]} .no")
    assert stored(server, session) == both[1:]
    press(page, "u")
    last_step(page).to_contain_text("Undid: taking back 1 answer")
    assert stored(server, session) == both
    press(page, "u")
    last_step(page).to_contain_text("Undid: 10 answers")
    assert stored(server, session) == both[:10] and in_grid(page) == second
    expect(page.locator("#questions :checked")).to_have_value(str(second[2]))
    press(page, "r")
    last_step(page).to_contain_text("Redid: 10 answers")
    assert stored(server, session) == both


def test_undo_takes_an_import_away_and_leaves_the_owners_grid(page, server):
    open_grid(page, session := server.start(1, 1))
    act(page, "#rest-no")
    grid = stored(server, session)
    import_table(page, "path,label,annotator\n1/0001.png,yes,one\n2/0002.png,no,two")
    page.keyboard.press("Escape"), page.keyboard.press("Escape")
    act(page, "#undo")
    last_step(page).to_contain_text("Undid: an import of 2 answers")
    assert stored(server, session) == grid


def test_the_line_and_a_crop_are_undone_in_turn_and_no_answer_goes(page, server):
    open_grid(page, session := server.taught(1, server.images(1)[0]))
    answers = stored(server, session)
    act(page, "#line + .tile [name=line_after]")
    page.click("#crop")
    page.click("text=Search with this part")
    route_of(page)
    last_step(page).to_contain_text("Changing the query cleared the cut-off")
    assert server.get(session)["cutoff"] is None
    press(page, "u")
    last_step(page).to_contain_text("Undid: a change of the query")
    assert server.get(session)["query"]["image_ids"] == [1] and server.get(session)["cutoff"]
    press(page, "u")
    last_step(page).to_contain_text("Undid: placing the cut-off")
    assert server.get(session)["cutoff"] is None and stored(server, session) == answers


def test_a_grade_that_is_undone_among_the_pairs_is_shown(page, server):
    attribute = server.attribute(1)
    page.goto(f"{attribute}?mode=grades")
    graded = paths(page, ".card.current")
    press(page, "7")
    page.click(".tabs >> text=Pairs")
    page.wait_for_url("**mode=pairs**")
    press(page, "u")
    last_step(page).to_contain_text("Undid: 1 grade")
    assert paths(page, ".card.current") == paths(page, "#last-step") == graded
    press(page, "4")
    assert [grade["level"] for grade in server.items(f"{attribute}/grades")] == [4]
    expect(page.locator("#ladder")).to_be_visible()


def test_undo_for_several_scales_brings_back_the_last_pair_and_no_grade(page, server):
    first, second = (server.attribute(1, name=name) for name in ("wide", "round"))
    page.goto(f"/together?id={server.get(first)['id']}&id={server.get(second)['id']}")
    pair = paths(page, ".card.current")
    press(page, "ArrowLeft")
    server.grade(first, {5: 3}), server.grade(second, {5: 3})
    press(page, "u")
    last_step(page).to_contain_text(re.compile("Undid: 1 answer, “left” on .* for “wide”"))
    assert paths(page, ".card.current") == pair
    assert [server.get(first)[count] for count in ("comparisons", "grades")] == [0, 1]
    press(page, "r")
    assert server.get(first)["comparisons"] == 1


def test_the_owners_change_to_a_vote_at_odds_is_the_owners(page, server):
    attribute, images = server.attribute(1), server.images(1)
    levels = {image["id"]: digit_of(image) + 1 for image in images if digit_of(image) in (0, 9)}
    server.grade(attribute, levels)
    server.compare(attribute, (min(levels), max(levels), "left"), annotator="judge")
    page.goto(f"{attribute}?show=odds")
    act(page, ".panel:has-text('by judge') [value=right]")
    assert votes(server, f"{attribute}/comparisons") == [
        ("judge", "left", True),
        (None, "right", False),
    ]
    last_step(page).to_contain_text("Your answer overruled judge")
    expect(page.locator(".panel:has-text('by judge')")).to_have_count(0)


def test_a_colleagues_vote_is_named_and_can_be_set_aside_or_overruled(page, server):
    session = server.start(1, 1)
    server.label(session, {5: True}, annotator="<b>one</b>")
    page.goto(f"{session}?show=answers")
    expect(page.locator("#result-5 .votes")).to_have_text("<b>one</b>: yes")
    page.click("#result-5 .face")
    act(page, "#viewer >> text=Set aside")
    assert votes(server, f"{session}/labels") == [("<b>one</b>", True, True)]
    assert server.get(session)["labels"]["total"] == 0
    act(page, "#viewer >> text=Bring back")
    assert server.get(session)["labels"]["relevant"] == 1
    press(page, "n")
    assert votes(server, f"{session}/labels") == [("<b>one</b>", True, True), (None, False, False)]
    assert server.get(session)["labels"]["not_relevant"] == 1
