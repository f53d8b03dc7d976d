// The page of classes: answering one picture, dropping pictures on a class, and editing classes.

import { allNames, onTyped } from "./name_typing.js";
import { markForMoving, moveMarked, moveTiles } from "./class_grid.js";
import { answerSeenCard, currentCard, offerInKeep, offerNames } from "./named.js";
import { onMany, selectedIds, selection, sendSelection } from "./many.js";
import { send, whenSaved } from "./queue.js";

const isGrid = () => Boolean(document.getElementById("batch"));

// `choice` is a class's id, "guess" or "skip".
function choose(choice) {
  if (isGrid()) return choice === "guess" || moveMarked(choice);
  if (choice === "guess") choice = currentCard()?.querySelector("[data-guess]")?.dataset.guess;
  if (!choice) return;
  answerSeenCard(choice, (question) => [[choice === "skip" ? choice : `class-${choice}`, question]]);
}

document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-say]")?.dataset.say;
  if (choice) choose(choice);
});

onTyped({
  begin: () => isGrid() && markForMoving(),
  choose,
  add(name) {
    const question = currentCard()?.dataset.question.split("-")[0];
    send("add_entry", [["name", name]]);
    whenSaved(() => {
      const added = allNames().at(-2); // The last is "none of these".
      const isStillThere = currentCard()?.dataset.question.split("-")[0] === question;
      const hasWork = !isGrid() || document.querySelector("#questions [name=skip]:checked");
      if (added.name === name && isStillThere && hasWork) choose(added.id);
    });
  },
});

// A picture of the grid or of the results can be dropped on a class's button.
let dragged = null;
const dropPlace = (event) => dragged && event.target.closest?.("#choices [data-say]:not(#say-skip)");

function markDropPlace(place) {
  document.querySelector(".drop-place")?.classList.remove("drop-place");
  place?.classList.add("drop-place");
}

document.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.("#questions > .tile, [data-image]");
  event.dataTransfer.setData("text/plain", ""); // Firefox starts no drag without it.
});
document.addEventListener("dragover", (event) => {
  if (dropPlace(event)) event.preventDefault();
  markDropPlace(dropPlace(event));
});
document.addEventListener("dragend", () => markDropPlace((dragged = null)));
document.addEventListener("drop", (event) => {
  const id = dropPlace(event)?.dataset.say;
  if (!id) return;
  event.preventDefault();
  if (selection.has(dragged.dataset.image)) decideMany(id);
  else if (dragged.dataset.image) send("decide", [[`class-${id}`, dragged.dataset.image]]);
  else if (dragged.querySelector("[name=skip]").checked) moveMarked(id);
  else moveTiles([dragged], id);
});

offerInKeep(document.getElementById("keep-class"));

// The export menu leads to grids of the guesses in val and test. Their address holds its fields,
// so that the menu has them again afterwards.
const exportForm = document.querySelector("#export form");
const confirmGuesses = document.getElementById("confirm-guesses");
const exported = new URLSearchParams(new URLSearchParams(location.search).get("export") ?? "");
for (const [name, value] of exported) {
  const field = exportForm.elements[name];
  if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
}
offerNames("export", document.getElementById("export-class"), undefined, exported.get("class"));
exportForm.addEventListener("counted", ({ detail }) => {
  const query = new URLSearchParams(location.search);
  query.set("mode", "grid");
  query.set("export", new URLSearchParams(new FormData(exportForm)));
  query.delete("confirm");
  confirmGuesses.href = `?${query}`;
  confirmGuesses.hidden = !detail.guesses;
});

// `choice` is a class's id, "shown" for the class that each is shown in, "chosen" or "forget".
function decideMany(choice) {
  const id = choice === "chosen" ? document.getElementById("many-class").value : choice;
  const keys = [...selection].map(([image, shown]) => `${image}-${id === "shown" ? shown : id}`);
  sendSelection("decide", [id === "forget" ? ["forget", selectedIds()] : ["selected", keys.join(" ")]]);
}
onMany(decideMany);
