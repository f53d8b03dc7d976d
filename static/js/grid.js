// The grid of questions: its marks, which outlast the page, and sending them.

import { isReversing, send } from "./queue.js";

const LOOK_MS = 500; // Sooner than this, nobody has looked at a new grid.
const storageKey = `marks ${document.getElementById("workspace").dataset.url}`;
const tiles = () => [...document.querySelectorAll("#questions > .tile")];
const questions = () => tiles().map((tile) => tile.dataset.question);
const markOn = (tile) => tile.querySelector("input:checked")?.name;

// `grid` has the questions that were on the screen when a mark was last set.
const stored = () => JSON.parse(sessionStorage.getItem(storageKey)) ?? { grid: [], marks: {} };

// Marks on pictures that have left the grid are kept too, for those pictures may return.
function storeMarks(markOf = markOn) {
  const { marks } = stored();
  for (const tile of tiles()) marks[tile.dataset.question] = markOf(tile);
  const grid = tiles().some(markOf) ? questions() : [];
  sessionStorage.setItem(storageKey, JSON.stringify({ grid, marks }));
}

function restoreMarks() {
  const { marks } = stored();
  for (const tile of tiles()) {
    const mark = tile.dataset.mark ?? marks[tile.dataset.question]; // An undone grid brings its own.
    // One box stands for all the marks that begin with its `data-marks`, such as those of classes.
    const shared = tile.querySelector("[data-marks]");
    if (shared && mark?.startsWith(shared.dataset.marks)) shared.name = mark;
    for (const box of tile.querySelectorAll("input")) box.checked = box.name === mark;
  }
}

// A small screen may hide a part of the grid. Such pictures get no answer, and are asked again.
const seen = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, intersectionRatio } of entries) {
      if (intersectionRatio >= 0.5) seen.add(target.dataset.question);
    }
  },
  { threshold: 0.5 },
);

function watchTiles() {
  watcher.disconnect();
  for (const tile of tiles()) watcher.observe(tile);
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
  const loading = [...document.querySelectorAll("#questions img")].filter((img) => !img.complete);
  const loaded = (img) => new Promise((resolve) => (img.onload = img.onerror = resolve));
  const look = (looking = Promise.all(loading.map(loaded)));
  await look;
  await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  if (looking === look) allowSending(true);
}

let shown = questions();
document.addEventListener("workspace:shown", () => {
  if (questions().some((id) => !shown.includes(id))) waitForALook();
  shown = questions();
  allowSending(!looking);
  restoreMarks();
  storeMarks();
  watchTiles();
});

// A picture is marked yes or no, and never both.
document.addEventListener("change", ({ target }) => {
  const tile = target.closest("#questions > .tile");
  if (!tile) return;
  for (const box of tile.querySelectorAll("input")) box.checked &&= box === target;
  storeMarks();
  allowSending(true);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("id") !== "batch") return;
  event.preventDefault();
  if (form.inert || looking || isReversing()) return;
  const fields = tiles()
    .filter((tile) => markOn(tile) || seen.has(tile.dataset.question))
    .map((tile) => [markOn(tile) ?? event.submitter.value, tile.dataset.question]);
  storeMarks(() => undefined);
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView(); // A phone's grid is long.
  form.inert = true; // Until the reply brings the next grid.
  send("answer", fields, () => {
    form.inert = false;
    storeMarks();
  });
});

allowSending(false);
waitForALook();
restoreMarks();
watchTiles();
const { grid } = stored();
if (shown.length && grid.some((id) => !shown.includes(id))) {
  send("refresh", grid.map((id) => ["keep", id]));
}
