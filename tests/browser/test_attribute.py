import numpy as np
from playwright.sync_api import expect

from tests.browser.support import act, paths, route_of, settle
from tests.support import digit_of


def digits_in(page, selector):
    return [int(path[0]) for path in paths(page, selector)]


def answer_by_key(page, times):
    for _ in range(times):
        left, right = digits_in(page, ".card.current")
        page.keyboard.press(["ArrowDown", "ArrowLeft", "ArrowRight"][np.sign(left - right)])
        settle(page)


def name_a_scale(page, name):
    page.click("#new-scale-button")
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    page.wait_for_url("**/attributes/*")
    return route_of(page)


def sides(server, attribute):
    return [comparison["answer"] for comparison in server.items(f"{attribute}/comparisons")]


def test_a_scale_is_named_taught_by_keyboard_and_used_in_a_search(page, server):
    page.goto("/collections/1")
    attribute = name_a_scale(page, "high <number>")
    expect(page.locator("h1")).to_have_text("Which is more high <number>?")
    answer_by_key(page, 3)
    early = server.accuracy(attribute, digit_of)
    answer_by_key(page, 42)
    assert server.accuracy(attribute, digit_of) > max(early + 0.1, 0.78)
    assert np.corrcoef(digits_in(page, ".strip"), range(12))[0, 1] > 0.6
    expect(page.locator(".movement")).to_contain_text("of pairs")

    ranking = server.items(f"{attribute}/ranking")
    place = {image["path"]: at for at, image in enumerate(ranking)}
    page.goto(server.start(1, ranking[150]["id"]))
    before = paths(page, "#results")
    page.locator("#results .face").first.click()
    page.click("[aria-label='more high <number>']")
    expect(page.locator(".constraint")).to_contain_text("More high <number> than")
    assert np.mean([place[path] <= 150 for path in paths(page, "#results")[:20]]) > 0.8
    page.click(".constraint button")
    settle(page)
    assert paths(page, "#results") == before
    page.select_option("#sort", label="Most high <number> first")
    settle(page)
    places = [place[path] for path in paths(page, "#results")[:50]]
    assert places == sorted(places)


def test_pairs_by_touch_undo_review_and_check(page, server):
    attribute = server.attribute(1)
    page.goto(attribute)
    shown = paths(page, ".card.current")
    page.locator(".card.current img").evaluate_all("all => Promise.all(all.map(i => i.decode()))")
    page.tap(".card.current [data-say=right]")
    settle(page)
    assert sides(server, attribute) == ["right"]
    assert server.items(f"{attribute}/comparisons")[0]["seconds"] > 0
    page.keyboard.press("u")
    settle(page)
    assert sides(server, attribute) == [] and paths(page, ".card.current") == shown
    page.click("#say-left")
    page.click(".tabs >> text=Answers")
    page.click("#results [value=right]")
    settle(page)
    assert sides(server, attribute) == ["right"]
    page.goto(f"{attribute}?mode=check")
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    expect(page.locator("#check")).to_contain_text(" of 2 ")


def test_grades_by_key_fill_the_ladder(page, server):
    attribute = server.attribute(1)
    page.goto(f"{attribute}?mode=grades")
    first = paths(page, ".card.current")
    for key in ("7", "2", "Space"):
        page.keyboard.press(key)
    settle(page)
    assert [grade["level"] for grade in server.items(f"{attribute}/grades")] == [7, 2, None]
    assert paths(page, "#say-7") == first


def test_several_scales_are_asked_about_one_pair_in_turn(page, server):
    first, second = (server.attribute(1, name=name) for name in ("thick", "slanted"))
    page.goto(f"/together?id={server.get(first)['id']}&id={server.get(second)['id']}")
    asked = []
    for key in ("ArrowLeft", "ArrowRight", "ArrowDown"):
        asked.append((page.inner_text(".card.current mark"), paths(page, ".card.current")))
        page.keyboard.press(key)
        settle(page)
    assert [name for name, _ in asked] == ["thick", "slanted", "thick"]
    assert asked[0][1] == asked[1][1] != asked[2][1]
    assert (sides(server, first), sides(server, second)) == (["left", "same"], ["right"])
    page.keyboard.press("u")
    settle(page)
    assert (page.inner_text(".card.current mark"), paths(page, ".card.current")) == asked[2]


def test_a_scale_started_from_a_search_orders_its_results(page, server):
    session = server.start(1, 1)
    page.goto(session)
    best = set(paths(page, "#results")[:50])
    name_a_scale(page, "bold")
    assert set(paths(page, ".card.current")) <= best
    page.keyboard.press("ArrowLeft")
    settle(page)
    ranking = paths(page, "#results")
    page.click("text=your search")
    expect(page.locator("#divide")).to_contain_text("The best 50 are sorted")
    assert paths(page, "#results")[:50] == ranking


def test_the_best_are_picked_pinned_thrown_out_and_varied(page, server):
    attribute = server.attribute(1, name="clear")
    server.answer_pairs(attribute, digit_of)
    page.goto(attribute)
    with page.expect_navigation():
        page.click("#start-picking")
    expect(page.locator("#scope")).to_have_value("best")
    first, second, *_ = paths(page, "#picks")
    act(page, "#picks .pin")
    act(page, "#picks > :nth-child(2) .no")
    page.locator("#variety").fill("1")
    settle(page)
    shown = paths(page, "#picks")
    assert len(shown) == 12 and first in shown and second not in shown
    assert shown == [image["path"] for image in server.items(f"{attribute}/best", variety=1)]
    act(page, "#undo")
    expect(page.locator("#variety")).to_have_value("0.2")
    for width, height, least in ((1440, 900, 220), (390, 720, 160)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        for picture in page.locator(".card.current .large").all():
            box = picture.bounding_box()
            assert min(box["width"], box["height"]) >= least
            assert box["y"] + box["height"] <= page.locator("#choices").bounding_box()["y"] < height
