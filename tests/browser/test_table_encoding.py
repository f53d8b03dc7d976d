from pathlib import Path

from playwright.sync_api import expect

from tests.support import put


def test_accents_come_in_from_a_windows_table_and_go_out_ready_for_excel(page, server, tmp_path):
    page.goto(server.start(1, 1))
    page.click("[popovertarget=menu]")
    page.click("[popovertarget=import]")
    table = "image;choice;annotator\n0001.png;no;Zoë\n".encode("cp1252")
    page.set_input_files("#import [type=file]", put(tmp_path, "t.csv", table))
    page.click("#import .primary")
    expect(page.get_by_text("“Text encoding” on the page")).to_be_visible()
    page.faults[:] = [fault for fault in page.faults if "status of 422" not in fault]
    page.get_by_label("Text encoding").select_option(label="Western European (Windows)")
    page.click("#import .primary")
    page.click("text=Show the results")

    page.click("#export-button")
    page.select_option("#scope", "answers")
    page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#export >> text=Download")
    text = Path(download.value.path()).read_text("utf-8")
    assert text.startswith("\ufeffpath,") and "Zoë" in text
