"""Random actions, undos, redos and restarts, against a model that keeps each state whole."""

from copy import deepcopy

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from morelike.library.library import Library

PICTURES = st.integers(2, 5)
NAMES = st.sampled_from(["one", "two"])


class Histories(RuleBasedStateMachine):
    """A state is the settings, and for each picture and annotator the vote and if it is aside."""

    def __init__(self, api):
        super().__init__()
        self.api, self.route = api, self.begin(api)
        self.paths = {image["id"]: image["path"] for image in api.images(1)}
        self.past, self.future = [self.stored()], []

    def stored(self):
        subject, answers = self.api.get(self.route), self.api.items(f"{self.route}/{self.answers}")
        votes = {(a["image_id"], a["annotator"]): (a[self.field], a["set_aside"]) for a in answers}
        return {"votes": votes} | {name: subject[name] for name in self.watched}

    def expect(self, votes=None, **changes):
        """A vote of None is taken back. An action that changes nothing is no step."""
        state = deepcopy(self.past[-1]) | changes
        state["votes"] = {
            key: vote for key, vote in (state["votes"] | (votes or {})).items() if vote
        }
        if state != self.past[-1]:
            self.past.append(state)
            self.future = []

    def on_the_page(self, verb, **form):
        assert self.api.client.post(f"{self.route}/{verb}", data=form).status_code == 200

    @invariant()
    def the_stored_state_is_the_models(self):
        assert self.stored() == self.past[-1]

    @rule(given=st.dictionaries(PICTURES, st.booleans(), min_size=1))
    def answer(self, given):
        values = {id: self.values[high] for id, high in given.items()}
        body = [{"image_id": id, self.field: value} for id, value in values.items()]
        self.api.post(f"{self.route}/{self.answers}", {self.answers: body})
        self.expect({(id, None): (value, False) for id, value in values.items()})

    @rule(id=PICTURES)
    def take_back(self, id):
        self.api("DELETE", f"{self.route}/{self.answers}/{id}")
        self.expect({(id, None): None})

    @rule(given=st.dictionaries(st.tuples(PICTURES, NAMES), st.booleans(), min_size=1))
    def import_votes(self, given):
        values, known = (
            {key: self.values[high] for key, high in given.items()},
            self.past[-1]["votes"],
        )
        lines = [f"{self.paths[id]},{value},{name}" for (id, name), value in values.items()]
        table = "\n".join([f"path,{self.field},annotator", *lines])
        self.api.send_file(f"{self.route}/import", table.encode())
        self.expect({key: (v, False) for key, v in values.items() if known.get(key) != (v, True)})

    @rule(id=PICTURES, high=st.booleans())
    def overrule(self, id, high):
        value, votes = self.values[high], self.past[-1]["votes"]
        self.on_the_page("decide", **self.form(id, value))
        overruled = {key: (v, True) for key, (v, _) in votes.items() if key[0] == id and v != value}
        self.expect(overruled | {(id, None): (value, False)})

    @rule(id=PICTURES, name=NAMES, aside=st.booleans())
    def set_aside_or_bring_back(self, id, name, aside):
        self.on_the_page("rule", **self.form(id, self.values[0]), annotator=name, set_aside=aside)
        if vote := self.past[-1]["votes"].get((id, name)):
            self.expect({(id, name): (vote[0], aside)})

    @rule(name=NAMES)
    def rename(self, name):
        self.api("PATCH", self.route, {"name": name})
        self.expect(name=name)

    @rule(times=st.integers(1, 3))
    def undo(self, times):
        for _ in range(times):
            undone = self.api.post(f"{self.route}/undo", any=True)["undone"]
            assert bool(undone) == (len(self.past) > 1)
            if undone:
                self.future.append(self.past.pop())

    @rule(times=st.integers(1, 3))
    def redo(self, times):
        for _ in range(times):
            assert bool(self.api.post(f"{self.route}/redo")["redone"]) == bool(self.future)
            if self.future:
                self.past.append(self.future.pop())

    @rule()
    def restart(self):
        state = self.api.client.app.state
        state.library.database.close()
        state.library = Library(state.library.settings)

    def teardown(self):
        """Undoing everything gives the first state, and redoing everything gives the last."""
        first, last = self.past[0], [*self.past, *self.future[::-1]][-1]
        self.undo(len(self.past))
        assert self.stored() == first
        self.redo(len(self.future) + 1)
        assert self.stored() == last


class Searches(Histories):
    answers, field, values = "labels", "relevant", (False, True)
    watched = ("name", "cutoff", "filters", "query")

    def begin(self, api):
        return api.start(1, 1)

    def form(self, id, value):
        return {"yes" if value else "no": id, "image_id": id}

    @rule(cutoff=st.sampled_from([None, 0, 20]))
    def move_the_line(self, cutoff):
        self.api("PATCH", self.route, {"cutoff": cutoff})
        self.expect(cutoff=cutoff)

    @rule(folder=st.sampled_from([None, "0"]))
    def filter(self, folder):
        self.api("PATCH", self.route, {"filters": {"folder": folder}})
        if (earlier := self.past[-1]["filters"])["folder"] != folder:
            self.expect(filters=earlier | {"folder": folder}, cutoff=None)

    @rule(id=st.sampled_from([1, 100]))
    def change_the_query(self, id):
        self.api("PATCH", self.route, {"query": {"image_ids": [id]}})
        if (earlier := self.past[-1]["query"])["image_ids"] != [id]:
            self.expect(query=earlier | {"image_ids": [id]}, cutoff=None)


class Scales(Histories):
    answers, field, values, watched = "grades", "level", (2, 8), ("name",)

    def begin(self, api):
        return api.attribute(1)

    def form(self, id, value):
        return {"question": f"0-{id}-{id}", "choice": value}


@pytest.mark.parametrize("machine", [Searches, Scales])
def test_the_present_state_is_a_function_of_the_history(api, digits, machine):
    run_state_machine_as_test(
        lambda: machine(api), settings=settings(max_examples=8, stateful_step_count=25)
    )
