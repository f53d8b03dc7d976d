// The page of classes: answering one picture, dropping pictures on a class, and editing classes.

import { allClasses, onTyped } from "./class_typing.js";
import { markForMoving, moveMarked, moveTiles } from "./class_grid.js";
import { send, whenSaved } from "./queue.js";
import { answerCard } from "./workspace.js";

const LOOK_MS = 300; // Sooner than this, nobody has looked at a picture that came unforeseen.
const currentCard = () => document.querySelector(".card.current");
const isGrid = () => Boolean(document.getElementById("batch"));
let wasWaiting = false; // The keys ran ahead of the server, and left no picture on the screen.
let cameAt = -Infinity;

// `choice` is a class's id, "guess" or "skip".
function choose(choice) {
  if (isGrid()) return choice === "guess" || moveMarked(choice);
  const card = currentCard();
  if (!card || !hasBeenSeen(card)) return;
  if (choice === "guess") choice = card.querySelector("[data-guess]")?.dataset.guess;
  if (!choice) return;
  answerCard(choice, (question) => [[choice === "skip" ? choice : `class-${choice}`, question]]);
  wasWaiting = !currentCard();
}

function hasBeenSeen(card) {
  const isLoading = card.querySelector("img")?.complete === false;
  return !isLoading && performance.now() - cameAt > LOOK_MS;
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
    send("add_class", [["name", name]]);
    whenSaved(() => {
      const added = allClasses().at(-2); // The last is "none of these".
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
  if (dragged.dataset.image) send("decide", [[`class-${id}`, dragged.dataset.image]]);
  else if (dragged.querySelector("[name=skip]").checked) moveMarked(id);
  else moveTiles([dragged], id);
});

// A form's box closes once its change is saved. After a refusal it stays, with what was typed.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.verb) return;
  event.preventDefault();
  const box = form.closest("[popover]");
  send(form.dataset.verb, [...new FormData(form)]);
  whenSaved(() => {
    if (box?.isConnected) box.hidePopover();
    form.reset();
  });
});

// The top bar lies outside the workspace, so its menus get the present classes when they open.
// At first they choose the class that the page shows, and after that they keep the user's choice.
function offerClasses(menuId, select, then = () => {}, chosen = undefined) {
  const fixed = [...select.options];
  select.addEventListener("change", () => {
    chosen = select.value;
    then();
  });
  document.getElementById(menuId).addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    const wanted = chosen ?? document.getElementById("every-class").dataset.shown;
    const options = allClasses().map(({ name }) => new Option(name, name, false, name === wanted));
    select.replaceChildren(...fixed, ...options);
    then();
  });
}

const keepClass = document.getElementById("keep-class");
offerClasses("keep", keepClass, () => (document.getElementById("keep-name").value = keepClass.value));

// The export menu leads to grids of the guesses in val and test. Their address holds its fields,
// so that the menu has them again afterwards.
const exportForm = document.querySelector("#export form");
const confirmGuesses = document.getElementById("confirm-guesses");
const exported = new URLSearchParams(new URLSearchParams(location.search).get("export") ?? "");
for (const [name, value] of exported) {
  const field = exportForm.elements[name];
  if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
}
offerClasses("export", document.getElementById("export-class"), undefined, exported.get("class"));
exportForm.addEventListener("counted", ({ detail }) => {
  const query = new URLSearchParams(location.search);
  query.set("mode", "grid");
  query.set("export", new URLSearchParams(new FormData(exportForm)));
  query.delete("confirm");
  confirmGuesses.href = `?${query}`;
  confirmGuesses.hidden = !detail.guesses;
});

// A decided picture fades until it leaves its list. The one that takes its place gets the focus.
const resultButtons = () => [...document.querySelectorAll("#results button")];
let focusedAt = -1;
document.addEventListener("click", (event) => {
  focusedAt = event.detail === 0 ? resultButtons().indexOf(event.target.closest("button")) : -1;
  event.target.closest("button")?.closest(".case")?.classList.add("decided");
});

document.addEventListener("workspace:shown", () => {
  if (wasWaiting) cameAt = performance.now();
  wasWaiting = false;
  if (focusedAt >= 0 && document.activeElement === document.body) {
    (resultButtons()[focusedAt] ?? resultButtons().at(-1))?.focus();
  }
  focusedAt = -1;
});
