// The grid of one class's guesses: marking the wrong ones, and moving them to another class.
//
// grid.js stores and sends the marks. A picture that is marked but not moved has the mark "skip".

import "./grid.js";
import "./grid_keys.js";
import { allNames } from "./name_typing.js";
import { hideNotice, showNotice } from "./notice.js";

const tiles = () => [...document.querySelectorAll("#questions > .tile")];
const markBox = (tile) => tile.querySelector("[name=skip]");
const classBox = (tile) => tile.querySelector("[data-marks]");
const marked = () => tiles().filter((tile) => markBox(tile).checked);
const focused = () => document.activeElement.closest("#questions > .tile");
const guess = () => document.getElementById("batch").dataset.guess;
const classWith = (id) => allNames().find((each) => each.id === id);

function setBox(box, isChecked) {
  box.checked = isChecked;
  box.dispatchEvent(new Event("change", { bubbles: true }));
}

// Moving a picture to the grid's own class takes its mark off.
export function moveTiles(some, id) {
  for (const tile of some) {
    classBox(tile).name = `class-${id}`;
    setBox(classBox(tile), id !== guess());
  }
}

// With no picture marked, a key is meant for the one that has the focus.
export function markForMoving() {
  if (!marked().length && focused()) setBox(markBox(focused()), true);
}

export function moveMarked(id) {
  markForMoving();
  if (!marked().length) return showNotice("Click a wrong picture first, or go to it with the arrow keys.");
  hideNotice();
  const last = marked().at(-1);
  moveTiles(marked(), id);
  // After a typed name, Enter and the arrow keys must work on the grid again.
  if (document.activeElement.id === "typed") markBox(last).focus();
}

// The button says all that it will do, so that no picture gets an answer unawares.
function describe() {
  if (!tiles().length) return;
  let moved = 0;
  for (const tile of tiles()) {
    const target = classBox(tile).checked && classWith(classBox(tile).name.replace("class-", ""));
    classBox(tile).checked = Boolean(target); // Its class may have been removed since.
    moved += Boolean(target);
    const words = target ? `→ ${target.name}` : markBox(tile).checked ? "Which class?" : "";
    tile.querySelector(".verdict").textContent = words;
  }
  const skipped = marked().length;
  const confirmed = tiles().length - moved - skipped;
  const words = [
    confirmed && `confirm ${confirmed} as ${classWith(guess()).name}`,
    moved && `move ${moved}`,
    skipped && `skip ${skipped}`,
  ].filter(Boolean).join(", ");
  document.getElementById("confirm-words").textContent = words[0].toUpperCase() + words.slice(1);
}

document.addEventListener("change", describe);
document.addEventListener("workspace:shown", describe);
describe();
