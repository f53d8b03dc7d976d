"""One open link serves many judges, each under a code of their own."""

import re

from tests.judges.support import Visitor, judges, link, trials


def joined(api, taught):
    return [(each["joined"], each["answered"]) for each in api.items(f"{taught}/links")]


def test_each_who_starts_is_a_judge_of_their_own_and_keeps_their_place(api, digits):
    url = link(api, scale := api.attribute(1), "class", judges=5, questions=4)
    first, second = Visitor(api, url), Visitor(api, url)
    assert "Start" in first.page and joined(api, scale) == [(0, 0)]
    first.start().start().answer("left", "left"), second.start().answer("right")
    assert re.fullmatch(r"class \w{5}", first.name) and first.name != second.name
    assert "2 of 4" in first.reload().page and "1 of 4" in second.reload().page
    assert joined(api, scale) == [(2, 3)]
    second.post("undo").post("undo")
    assert [trial["judge"] for trial in trials(api, scale)] == [first.name] * 2


def test_the_open_address_and_a_judges_code_give_no_way_to_answer_for_them(api, digits):
    url = link(api, scale := api.attribute(1), "class", judges=5)
    judge, other = Visitor(api, url).start(), Visitor(api, url)
    for route in ("answer", "undo", "refresh"):
        reply = other.client.post(f"{url}/{route}", data={"question": 1, "choice": "left"})
        assert reply.status_code == 404
    for guess in (judge.name.split()[-1], ""):
        page = api.client.get(url, headers={"Cookie": f"morelike-judge={guess}"}).text
        assert "Start" in page and judge.own_url not in page
    assert other.client.post(f"{judge.own_url}/join").status_code == 404
    assert "already" in api.refusal(409, "POST", f"{scale}/links", {"name": judge.name})
    assert trials(api, scale) == []


def test_a_browser_that_keeps_no_cookie_is_told_so_and_takes_no_place(api, digits):
    url = link(api, session := api.start(1, 1), "class", judges=1)
    reply = api.client.post(f"{url}/join")
    assert reply.status_code == 409 and "cookie" in reply.text
    assert joined(api, session) == [(0, 0)]


def test_a_full_link_turns_newcomers_away_and_revoking_ends_it_for_all(api, digits):
    url = link(api, session := api.start(1, 1), "class", judges=1)
    first, late = Visitor(api, url), Visitor(api, url)
    first.start()
    assert "This link is full" in late.start().page
    first.reload().answer("no")
    api("DELETE", "/links/1")
    assert {first.client.get(each).status_code for each in (url, first.own_url)} == {404}
    assert judges(api, session)[first.name]["answers"] == 1
    assert "1000" in api.refusal(422, "POST", f"{session}/links", {"name": "x", "judges": 1001})


def test_the_next_person_at_one_computer_is_another_judge(api, digits):
    url = link(api, session := api.start(1, 1), "lab", judges=2, questions=1)
    visitor = Visitor(api, url).start().answer("no")
    assert "Start" in visitor.client.post(f"{url}/leave").text
    visitor.start().answer("yes")
    assert len(judges(api, session)) == 2
