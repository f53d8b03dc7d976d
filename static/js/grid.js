// The grid of questions: its marks, which outlast the page, and sending them.

import { send } from "./workspace.js";

const LOOK_MS = 500; // Sooner than this, nobody has looked at a new grid.
const storageKey = `marks ${document.getElementById("workspace").dataset.url}`;
const tiles = () => [...document.querySelectorAll("#questions > .tile")];
const questions = () => tiles().map((tile) => tile.dataset.question);
const markOn = (tile) => tile.querySelector("input:checked")?.name;

// `waiting` has the questions of a marked grid until it is sent. Its marks stay a little longer,
// so that Undo brings them back with it.
const stored = () => JSON.parse(sessionStorage.getItem(storageKey)) ?? { waiting: [], marks: {} };

function storeMarks(waiting) {
  const marked = tiles().filter(markOn);
  const marks = Object.fromEntries(marked.map((tile) => [tile.dataset.question, markOn(tile)]));
  sessionStorage.setItem(storageKey, JSON.stringify({ waiting: marked.length ? waiting : [], marks }));
}

function restoreMarks() {
  const { marks } = stored();
  for (const box of document.querySelectorAll("#questions input")) {
    box.checked = marks[box.value] === box.name;
  }
}

// While pictures are new, the grid cannot be sent: a second Enter would reject them unseen.
let looking = null;

function allowSending(isAllowed) {
  if (isAllowed) looking = null;
  for (const button of document.querySelectorAll("#batch button")) {
    button.ariaDisabled = isAllowed ? null : "true";
  }
}

async function waitForALook() {
  const pictures = [...document.querySelectorAll("#questions img")];
  const look = (looking = Promise.allSettled(pictures.map((picture) => picture.decode())));
  await look;
  setTimeout(() => looking === look && allowSending(true), LOOK_MS);
}

let shown = questions();
document.addEventListener("workspace:shown", () => {
  if (questions().some((id) => !shown.includes(id))) waitForALook();
  shown = questions();
  allowSending(!looking);
  restoreMarks();
});

// A picture is marked yes or no, and never both.
document.addEventListener("change", ({ target }) => {
  const tile = target.closest("#questions > .tile");
  if (!tile) return;
  for (const box of tile.querySelectorAll("input")) box.checked &&= box === target;
  storeMarks(questions());
  allowSending(true);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("id") !== "batch") return;
  event.preventDefault();
  if (form.inert || looking) return;
  const rest = event.submitter.value;
  const fields = tiles().map((tile) => [markOn(tile) ?? rest, tile.dataset.question]);
  storeMarks([]);
  form.inert = true; // Until the reply brings the next grid.
  send("answer", fields, () => {
    form.inert = false;
    storeMarks(questions());
  });
});

restoreMarks();
const { waiting } = stored();
if (shown.length && waiting.some((id) => !shown.includes(id))) {
  send("refresh", waiting.map((id) => ["keep", id]));
}
