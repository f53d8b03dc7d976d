// The page of tags: saving a picture's ticks, the grid of one tag, and answers among the results.

import "./grid.js";
import "./grid_keys.js";
import { onMany, selectedIds, selection, sendSelection } from "./many.js";
import { allNames, onTyped } from "./name_typing.js";
import { answerSeenCard, currentCard, offerInKeep, offerNames } from "./named.js";
import { send, whenSaved } from "./queue.js";
import { offered, tick, ticked } from "./ticks.js";

const idsOf = (tags) => tags.map(({ id }) => id);
const pictureOf = (question) => question?.split("-")[0];

function answer(choice) {
  const [ticks, shown] = [idsOf(ticked()), idsOf(offered()).join(" ")];
  const saved = (question) => [["ticked", [pictureOf(question), ...ticks].join("-")], ["offered", shown]];
  answerSeenCard(choice, (question) => (choice === "skip" ? [["skip", question]] : saved(question)));
}

document.addEventListener("click", ({ target }) => {
  const { say } = target.closest("[data-say]")?.dataset ?? {};
  if (say) answer(say);
  // These buttons name a picture and a tag, and what they say of the two.
  const { says, picture, tag } = target.closest("[data-says]")?.dataset ?? {};
  if (says) send("decide", [["selected", picture], ["entry_id", tag], ["says", says]]);
});

onTyped({
  begin() {},
  choose: (id) => (id === "guess" ? answer("save") : tick(id)),
  add(name) {
    const picture = pictureOf(currentCard()?.dataset.question);
    tick("", false); // The present ticks are now the user's, and outlast the reply.
    send("add_entry", [["name", name]]);
    whenSaved(() => {
      const added = allNames().find((each) => each.name === name);
      if (added && pictureOf(currentCard()?.dataset.question) === picture) tick(added.id, true);
    });
  },
});

onMany((says) => {
  const tag = document.getElementById("many-tag").value;
  if (says === "all") sendSelection("forget", [["selected", selectedIds()]]);
  else sendSelection("decide", [["selected", selectedIds()], ["entry_id", tag], ["says", says]]);
});

// Among all the tags, the first picture that is selected says which one is meant.
document.addEventListener("selection:begun", () => {
  const [tag] = selection.values();
  if (tag) document.getElementById("many-tag").value = tag;
});

// The grid's button says all that it will do, so that no picture gets an answer unawares.
function describeGrid() {
  const grid = document.getElementById("questions");
  if (!grid) return;
  const wrong = grid.querySelectorAll(":checked").length;
  const counts = [grid.children.length - wrong, wrong];
  const [has, lacks] = grid.classList.contains("missed") ? counts.reverse() : counts;
  const { tag } = grid.dataset;
  const words = [has && `${has} with ${tag}`, lacks && `${lacks} without${has ? "" : ` ${tag}`}`];
  document.getElementById("confirm-words").textContent = `Save ${words.filter(Boolean).join(", ")}`;
}
document.addEventListener("change", describeGrid);
document.addEventListener("workspace:shown", describeGrid);
describeGrid();

offerInKeep(document.getElementById("keep-tag"));
offerNames("export", document.getElementById("export-tag"));
