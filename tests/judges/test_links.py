import re
from collections import Counter

import numpy as np
import pytest

from morelike.judges import asking, links
from morelike.kinds.registry import reading
from morelike.kinds.sessions.session import LABEL
from morelike.library.folder import Folder
from morelike.library.tables import Collection
from morelike.teaching.agreement import overall
from morelike.teaching.answers import Answer
from tests.judges.support import Visitor, link, small_scale
from tests.support import digit_of, import_array


def answer(api, url, choice, times=1):
    page = api.client.get(url).text
    for _ in range(times):
        number = re.search(r'data-question="(\d+)"', page)[1]
        page = api.client.post(f"{url}/answer", data={"question": number, "choice": choice}).text
    return page


def test_the_page_shows_instructions_and_progress_and_nothing_of_the_server(
    api, digits, digits_folder
):
    url = link(api, api.start(1, 1), "one", instructions="Only <b>round</b> ones", questions=4)
    page = answer(api, url, "yes") + api.client.get(url).text
    assert "Only &lt;b&gt;round" in page and "1 of 4 answered" in page
    assert not re.search(rf"\.png|/api/|/sessions|/collections|{digits_folder.name}", page)
    assert "That is all" in answer(api, url, "no", 3)
    assert "3 of 4 answered" in api.client.post(f"{url}/undo").text


@pytest.mark.parametrize("kind", ["session", "attribute"])
def test_a_share_of_questions_goes_to_several_and_every_vote_is_exported(api, digits, kind):
    taught, choice = (api.start(1, 1), "no") if kind == "session" else (api.attribute(1), "same")
    first, second = (link(api, taught, name, questions=20, overlap=0.25) for name in ("one", "two"))
    answer(api, first, choice, 20), answer(api, second, choice, 20)
    assert Counter(row["annotator"] for row in api.table(taught, scope="answers")) == {
        "one": 20,
        "two": 20,
    }
    agreed = api.get(f"{taught}/agreement")
    assert (agreed["shared"], agreed["agreement"]) == (5, 1)


def test_sides_are_shuffled_and_an_answer_goes_to_the_side_that_was_shown(api, digits):
    attribute = api.attribute(1)
    url = link(api, attribute, "one")
    digits_by_preview = {
        api.download(f"/images/{i['id']}/preview"): digit_of(i) for i in api.images(1)
    }
    for number in range(1, 31):
        api.client.get(url)
        left, right = (
            digits_by_preview[api.client.get(f"{url}/questions/{number}/{side}").content]
            for side in ("left", "right")
        )
        answer(api, url, "left" if left > right else "right" if left < right else "same")
    assert {c["left_id"] < c["right_id"] for c in api.items(f"{attribute}/comparisons")} == {
        True,
        False,
    }
    assert api.accuracy(attribute, digit_of) > 0.65


def test_a_name_has_one_link_at_a_time_and_revoking_keeps_its_answers(api, digits):
    session = api.start(1, 1)
    answer(api, link(api, session, "one"), "no")
    assert "already" in api.refusal(409, "POST", f"{session}/links", {"name": "one"})
    api("DELETE", "/links/1")
    link(api, session, "one")
    assert [each["url"] is None for each in api.items(f"{session}/links")] == [True, False]
    assert len(api.items(f"{session}/labels")) == 1


def test_a_fault_names_no_file_to_a_colleague(api, digits, library):
    url = link(api, api.start(1, 1), "one")
    api.client.get(url)
    with library.database.write() as db:
        db.get_one(Collection, 1).folders = [Folder("/unplugged")]
    reply = api.client.get(f"{url}/questions/1/left")
    assert reply.status_code == 404 and ".png" not in reply.text


def test_alpha_is_that_of_krippendorffs_formula():
    # Units (a, a), (a, b), (b, b, b): 2 of 7 coincidences differ, with 3 a's and 4 b's.
    units = [(0, 0), (0, 1), (1, 1, 1), (1, None)]
    votes = [
        Answer(u, u, value, str(who))
        for u, unit in enumerate(units)
        for who, value in enumerate(unit)
    ]
    found = overall(LABEL, votes)
    assert found.shared == 3 and found.alpha == pytest.approx(1 - (7 - 1) * 1 / (3 * 4))


def answered_by(api, session, name):
    return [row["path"] for row in api.table(session, scope="answers") if row["annotator"] == name]


def test_a_link_asks_only_what_the_session_would(api, digits):
    api.label(session := api.start(1, 1), dict.fromkeys(range(2, 9), True))
    url = link(api, session, "one", overlap=0.5)
    api.client.get(url)  # Its first questions are drawn before the filter is set.
    api("PATCH", session, {"filters": {"folder": "3"}})
    assert "8 of 100" in answer(api, url, "no", 8)
    assert {path[0] for path in answered_by(api, session, "one")} == {"3"}


def test_a_waiting_question_that_joins_the_query_is_passed_over(api, digits):
    url, asked = link(api, session := api.start(1, 1), "one"), api.items(f"{session}/batch")[0]
    api.client.get(url)
    api("PATCH", session, {"query": {"image_ids": [1, asked["id"]]}})
    assert "2 of 100" in answer(api, url, "no", 2)


def test_a_link_undoes_only_its_own_answers(api, digits):
    answer(api, url := link(api, session := api.start(1, 1), "one"), "no")
    api.label(session, {299: False, 300: False}, annotator="one")
    api.client.post(f"{url}/undo"), api.client.post(f"{url}/undo")
    assert [label["image_id"] for label in api.items(f"{session}/labels")] == [299, 300]


def test_with_small_batches_no_more_is_shared_than_was_asked_for(api, digits):
    session = api.start(1, 1, batch_size=1)
    for name in ("one", "two"):
        answer(api, link(api, session, name, overlap=0), "no", 6)
    assert api.get(f"{session}/agreement")["shared"] == 0


def test_vectors_with_no_pictures_get_no_link(api, library):
    session = api.start(import_array(library, np.eye(5)), 1)
    assert "no pictures" in api.refusal(409, "POST", f"{session}/links", {"name": "one"})


def test_a_link_made_again_counts_only_its_own_answers(api, digits):
    answer(api, link(api, session := api.start(1, 1), "one", questions=7), "no", 7)
    api("DELETE", "/links/1")
    assert "2 of 5 answered" in answer(api, link(api, session, "one", questions=5), "no", 2)
    page = api.client.get(f"/colleagues{session}").text
    assert re.findall(r"\d+ of \d+", page) == ["7 of 7", "2 of 5"]
    assert [each["answered"] for each in api.items(f"{session}/links")] == [7, 2]


def test_questions_that_a_filter_hid_do_not_return_past_the_links_number(api, digits):
    url = link(api, session := api.start(1, 1), "one", questions=3)
    api.client.get(url)
    api("PATCH", session, {"filters": {"folder": "3"}})
    answer(api, url, "no", 3)
    api("PATCH", session, {"filters": {}})
    assert "That is all" in api.client.get(url).text


def shares(api, taught):
    return [each["shared"] for each in api.get(f"{taught}/agreement")["annotators"]]


@pytest.mark.parametrize(
    ("kind", "people", "in_a_row"),
    [("session", 2, 1), ("attribute", 2, 1), ("session", 3, 1), ("session", 3, 10)],
)
def test_each_link_shares_what_was_asked_for_in_whatever_order_people_answer(
    api, digits, kind, people, in_a_row
):
    taught, choice = (api.start(1, 1), "no") if kind == "session" else (api.attribute(1), "same")
    urls = [link(api, taught, f"person {n}", questions=10, overlap=0.2) for n in range(people)]
    for url in urls * (10 // in_a_row):
        answer(api, url, choice, in_a_row)
    assert shares(api, taught) == [2] * people


def test_two_who_draw_in_the_same_moment_get_different_questions(api, digits, library):
    session = api.start(1, 1)
    urls = [link(api, session, name, questions=3, overlap=0) for name in ("one", "two")]
    with reading(library) as snapshot:  # Both draw from this, so neither sees the other's.
        for url in urls:
            asking.advance(*links.opened_by(snapshot, url.rpartition("/")[2]))
    for url in urls:
        answer(api, url, "no", 3)
    assert shares(api, session) == [0, 0]


def post(api, url, verb, **form):
    """What the page then says of it."""
    page = api.client.post(f"{url}/{verb}", data=form).text
    outcome = re.search(r'id="outcome">(.*?)</p>', page, re.DOTALL)[1]
    return re.sub(r'<span class="when-stacked">\w+|<.*?>', "", outcome)


@pytest.mark.parametrize(("kind", "choice"), [("session", "yes"), ("attribute", "same")])
def test_a_skip_from_a_stale_tab_leaves_the_real_answer_and_says_so(api, digits, kind, choice):
    url = link(api, taught := api.start(1, 1) if kind == "session" else api.attribute(1), "one")
    answer(api, url, choice)
    stored = api.table(taught, scope="answers")
    assert "your answer stands" in post(api, url, "answer", question=1, choice="skip")
    assert api.table(taught, scope="answers") == stored
    post(api, url, "undo")
    assert post(api, url, "answer", question=1, choice="skip") == ""
    assert post(api, url, "undo") == "Undid: your answer “Skip”"


def test_undo_says_what_it_reversed_and_reverses_the_latest_answer(api, digits):
    api.client.get(url := link(api, api.attribute(1), "one"))
    for number, choice in [(3, "left"), (1, "right"), (2, "same")]:
        post(api, url, "answer", question=number, choice=choice)
    assert [post(api, url, "undo") for _ in range(4)] == [
        "Undid: your answer “Same”",
        "Undid: your answer “Right”",
        "Undid: your answer “Left”",
        "There is nothing to undo.",
    ]


def test_a_judge_who_has_answered_every_pair_has_finished(api, digits):
    scale, _ = small_scale(api, 3)
    judge = Visitor(api, link(api, scale, "Ann", overlap=0)).answer("left", "left")
    assert not api.items(f"{scale}/links")[0]["finished"]
    assert judge.answer("left").is_done and "3 of 3 answered" in judge.page
    assert api.items(f"{scale}/links")[0]["finished"]
    assert "Finished: 3 answered" in api.client.get(f"/colleagues{scale}").text
