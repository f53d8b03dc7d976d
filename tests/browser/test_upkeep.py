"""Looking after a collection on its pages: scans, missing files, a moved folder and removal."""

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.support import put, serving


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("data")
    with serving(data_dir, env={"MORELIKE_ROOTS": str(tmp_path_factory.getbasetemp())}) as api:
        api.data_dir = data_dir
        yield api


@pytest.fixture
def id(server, folder):
    for seed in range(4):
        put(folder, f"{seed}.png", seed)
    added = server.post("/collections", {"folder": str(folder), "encoder": "pixels"})
    yield server.settled(added["id"])["id"]
    server("DELETE", f"/collections/{added['id']}")


def rescan(server, id):
    server.post(f"/collections/{id}/scan")
    server.settled(id)


def test_the_grid_is_renewed_when_a_slow_scan_ends(page, server, folder, id):
    (folder / "0.png").unlink(), (folder / "1.png").rename(folder / "moved.png")
    page.goto(f"/collections/{id}")
    with FileLock(server.data_dir / "locks" / f"{id}.lock"):  # The scan cannot begin yet.
        page.click("[popovertarget=menu]")
        page.click("text=Scan the folder again")
        expect(page.locator("#status progress")).to_be_visible()
        page.wait_for_load_state()
        page.locator("#pictures label").nth(2).click()
    rescan(server, id)
    expect(page.locator("#pictures img")).to_have_count(3)
    expect(page.locator("#pictures img").first).to_have_attribute("alt", "moved.png")
    expect(page.locator("#pictures .tile:has(:checked) img")).to_have_attribute("alt", "2.png")
    expect(page.locator("#picked img")).to_have_attribute("alt", "2.png")


def test_missing_files_are_listed_and_cleared_and_their_answers_stay(page, server, folder, id):
    first, second, *_ = (image["id"] for image in server.images(id))
    server.label(session := server.start(id, first), {second: True})
    put(folder, "1.png", 50), (folder / "2.png").unlink()
    rescan(server, id)
    page.goto(f"/collections/{id}")
    page.click("text=2 missing")
    expect(page.locator(".missing li")).to_contain_text(["1 answer · A different picture", "2.png"])
    expect(page.locator(".banner")).to_contain_text("1 answer about them will stay")
    page.click("text=Clear the list")
    expect(page.locator("h1")).to_have_text("No missing files")
    assert len(server.items(f"{session}/labels")) == 1


def test_a_second_folder_is_added_unplugged_and_removed(page, server, folder, id):
    phone = put(folder.with_name("phone"), "0.png", 9).parent
    page.goto(f"/collections/{id}"), page.click("#folders-link")
    page.fill("#folder", str(phone)), page.click("text=Add folder")
    expect(page.locator("#pictures img")).to_have_count(5)
    drive = phone.rename(folder.with_name("drive"))
    rescan(server, id)
    expect(page.locator("#away")).to_contain_text(f"{phone} is away")
    expect(page.locator("#away input[name=folder]")).to_have_value(str(phone))
    drive.rename(phone), page.click("#folders-link")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#own-folders li:last-child >> text=Remove")
    expect(page.locator("#own-folders li")).to_have_count(1)
    page.get_by_label(f"Add {phone}").click()
    expect(page.locator("#folders-link")).to_have_text("2 folders")
    expect(page.locator("#pictures img")).to_have_count(5)


def test_the_banner_of_a_moved_folder_refuses_a_wrong_place_and_takes_the_right_one(
    page, server, folder, id
):
    def use(place):
        page.fill("#new-place", str(place))
        page.click("#failure >> text=Use")

    moved = folder.rename(folder.with_name("moved"))
    wrong = put(folder.with_name("wrong"), "0.png", 0).parent
    rescan(server, id)
    page.goto(f"/collections/{id}")
    use(wrong)
    expect(page.locator("#notice")).to_contain_text("1 found, of 4 looked for")
    assert "409" in page.faults.pop()
    use(moved)
    expect(page.locator("#moved")).to_contain_text(f"from {folder} to {moved}")
    expect(page.locator("#pictures img")).to_have_count(4)
    page.click("[popovertarget=menu]"), page.click("#manage-folders")
    page.click("text=It has moved")
    page.fill("#moved-to-1", str(wrong))
    page.check("[name=force]")
    page.click("button:text-is('Use')")
    expect(page.locator("#pictures img")).to_have_count(1)


def test_the_default_encoder_is_not_ignored_when_chosen_for_a_known_folder(page, folder, id):
    page.goto("/")
    page.fill("#folder", str(folder))
    page.click("summary")
    page.select_option("#encoder", page.get_attribute("option:text-matches('^siglip2')", "value"))
    page.click("button:has-text('Add folder')")
    expect(page.locator("#notice")).to_contain_text("encoded with pixels")
    assert "409" in page.faults.pop()
    page.select_option("#encoder", index=0)
    page.click("button:has-text('Add folder')")
    page.wait_for_url(f"**/collections/{id}")


def test_removal_names_the_links_that_go(page, server, id):
    session = server.start(id, server.images(id)[0]["id"])
    links = [server.post(f"{session}/links", {"name": name}) for name in ("Ana", "Ben", "Cy")]
    server("DELETE", f"/links/{links[1]['id']}")
    page.goto(f"/collections/{id}/remove")
    expect(page.locator("#links")).to_have_text("2 colleagues' links will stop working: Ana, Cy.")


def test_a_filters_count_and_a_notice_follow_the_server(page, server, folder, id):
    page.goto(f"/collections/{id}?file_name=.png")
    expect(page.locator("#filtered")).to_contain_text(": 4")
    page.route("**/status*", lambda route: route.abort())
    expect(page.locator("#notice")).to_contain_text("does not answer")
    put(folder, "new.png", 9), rescan(server, id), page.unroute("**/status*")
    expect(page.locator("#filtered")).to_contain_text(": 5")
    expect(page.locator("#notice")).to_be_hidden()
    page.faults[:] = [fault for fault in page.faults if "ERR_FAILED" not in fault]

    page.keyboard.press("?")
    expect(page.locator("#help")).to_contain_text("A collection")
    page.keyboard.press("Escape"), page.locator("#pictures .face").first.click()
    page.wait_for_selector("#viewer .large"), page.keyboard.press("?")
    expect(page.locator("#viewer #help")).to_be_visible()


def test_a_new_picture_appears_on_an_idle_page(browser, tmp_path, folder):
    put(folder, "a.png", 1)
    watching = {"MORELIKE_WATCH": "true"}
    with serving(tmp_path / "data", folder, "--encoder", "pixels", env=watching) as server:
        server.settled(1)
        with browser.new_context(base_url=server.url) as context:
            (page := context.new_page()).goto("/collections/1")
            page.locator("#pictures label").click()
            put(folder, "new/b.png", 2)
            expect(page.locator("#pictures img")).to_have_count(2)
            expect(page.locator("#status")).to_contain_text("2 pictures")
            expect(page.locator("#picked img")).to_have_attribute("alt", "a.png")


def test_indexing_is_stopped_and_resumed(page, server, folder, id):
    with FileLock(server.data_dir / "locks" / f"{id}.lock"):  # The scan cannot begin yet.
        put(folder, "new.png", 9), server.post(f"/collections/{id}/scan")
        page.goto(f"/collections/{id}")
        page.click("#stop")
        expect(page.locator("#failure")).to_contain_text("Indexing is stopped")
    assert "Open it to resume" in server.client.get("/").text
    page.click("text=Resume")
    expect(page.locator("#pictures img")).to_have_count(5)
