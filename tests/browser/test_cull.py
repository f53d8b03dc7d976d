from playwright.sync_api import expect

from tests.browser.support import press, route_of, settle, violations
from tests.shoots import frames_in, scene


def on_screen(page):
    frames = page.locator(".card.current .frame")
    return frames.evaluate_all("all => all.map(f => [Number(f.dataset.image), f.dataset.verdict])")


def test_a_shoot_is_culled_by_keys(page, server, tmp_path):
    made = frames_in(tmp_path / "shoot", (scene(seed, (640, 480)) for seed in range(4)))
    new = {"folder": str(tmp_path / "shoot"), "encoder": "classic"}
    server.settled(id := server.post("/collections", new)["id"])
    page.goto(f"/collections/{id}")
    expect(page.locator("#pictures .tile")).to_have_count(4)
    page.locator("#pictures .badge.files").first.click()
    expect(page.locator("#pictures .tile")).to_have_count(
        3 + [f.burst for f in made.values()].count(0)
    )
    page.locator("#pictures .face").first.click()
    page.wait_for_selector("#viewer [data-spot]", state="attached"), page.keyboard.press("z")
    expect(page.locator("#viewer .zoom img.loaded").last).to_be_visible()
    page.keyboard.press("Escape")

    page.click("#cull-button"), page.click("#cull-bursts")
    cull = route_of(page)
    expect(page.locator("#tally")).to_contain_text("4 stacks left")
    assert violations(page) == []
    page.keyboard.press("z")
    expect(page.locator(".card.current .zoom img[src*='/full']")).to_have_count(
        len(on_screen(page))
    )
    left = page.locator(".card.current .zoom img").first.bounding_box()["x"]
    for key in ("Shift+ArrowRight", "Shift+ArrowLeft", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    assert page.locator(".card.current .zoom img").first.bounding_box()["x"] > left

    # Keys that outrun the server still go to the frames that were on the screen.
    first = on_screen(page)
    other = next(id for id, verdict in first if verdict != "keep")
    page.click(f"#frame-{other} .about")
    for key in ("p", "4", "Enter"):
        page.keyboard.press(key)
    second = on_screen(page)
    press(page, "Enter")
    given = {each["image_id"]: each for each in server.items(f"{cull}/labels")}
    assert given.keys() == {id for id, _ in first + second}
    assert [(id, given[id]["rating"]) for id, _ in first if given[id]["verdict"] == "keep"] == [
        (other, 4)
    ]
    assert [[id, given[id]["verdict"]] for id, _ in second] == second
    expect(page.locator("#tally")).to_contain_text("2 stacks left")
    expect(page.locator(".card.current .zoom img").first).to_be_visible()

    press(page, "u")
    assert [id for id, _ in on_screen(page)] == [id for id, _ in second]
    page.click(f"#frame-{second[1][0]} .about"), press(page, "/")
    assert [id for id, _ in on_screen(page)] == [second[0][0]]
    press(page, "]"), page.reload(), settle(page)
    assert [id for id, _ in on_screen(page)] == [id for id, _ in second]
    for _ in range(3):
        press(page, "Enter")
    expect(page.locator("#finished")).to_contain_text("You have seen every stack")
