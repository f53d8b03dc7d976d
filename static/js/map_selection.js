// The pictures that are selected on the map. They are shown, to be answered, kept or searched with.

import { showNotice, textAt } from "./notice.js";

const TILES_AT_ONCE = 48;
const GLANCE_MS = 400; // A picture that only scrolls by has not been seen.
const byId = (id) => document.getElementById(id);
const [grid, answerForm] = [byId("pictures"), byId("answer")];
const number = (value) => value.toLocaleString("en");

export const selected = new Set(); // Ids.
const listed = new Set(); // With those that have been unticked.
const seen = new Set();
let waiting = []; // Those that have no tile yet.
let loading = Promise.resolve();
let cleared = 0; // How often. Tiles may still be on their way then.
const glances = new Map();

export function select(ids) {
  waiting = waiting.concat(ids.filter((id) => !listed.has(id)));
  for (const id of ids) for (const set of [selected, listed]) set.add(id);
  show();
  watchTheEnd();
}

export function toggle(id) {
  if (selected.delete(id)) show();
  else select([id]);
}

export function clear() {
  selected.clear();
  show();
}

function show() {
  if (!selected.size) {
    waiting = [];
    cleared++;
    for (const each of [listed, seen, glances]) each.clear();
    sight.disconnect();
    grid.replaceChildren();
  }
  document.body.classList.toggle("selecting", selected.size > 0);
  for (const box of grid.querySelectorAll("input")) box.checked = selected.has(Number(box.value));
  byId("selected").value = [...selected].join(" ");
  byId("selection-size").textContent = `${number(selected.size)} selected`;
  offerAnswers();
  document.dispatchEvent(new Event("selection-changed"));
}

const seenAndSelected = () => [...seen].filter((id) => selected.has(id));

// Pictures that have not been in sight are answered only by a button that says so.
function offerAnswers() {
  if (!answerForm) return;
  const count = seenAndSelected().length;
  const unseen = selected.size - count;
  byId("answer-seen").textContent = unseen ? `Answer the ${number(count)} seen` : `Answer ${count > 1 ? `these ${number(count)}` : "this one"}`;
  byId("answer-seen").ariaDisabled = String(!count);
  byId("answer-all").textContent = `All, with ${number(unseen)} unseen`;
  byId("answer-all").hidden = !unseen;
}

const sight = new IntersectionObserver((entries) => {
  for (const { target: tile, intersectionRatio } of entries) {
    clearTimeout(glances.get(tile));
    if (intersectionRatio >= 0.6) glanceAt(tile);
  }
}, { threshold: 0.6 });

function glanceAt(tile) {
  glances.set(tile, setTimeout(() => {
    const image = tile.querySelector("img");
    if (!tile.isConnected) return;
    if (image && !image.complete) return glanceAt(tile);
    if (!image || image.naturalWidth) seen.add(Number(tile.dataset.id));
    offerAnswers();
  }, GLANCE_MS));
}

async function addTiles() {
  const [ids, asked] = [waiting.slice(0, TILES_AT_ONCE), cleared];
  if (!ids.length) return;
  const html = await textAt(grid.dataset.url, { selected: ids.join(" ") }).catch((error) => showNotice(error.message, watchTheEnd));
  if (!html || asked !== cleared) return;
  waiting.splice(0, ids.length);
  grid.insertAdjacentHTML("beforeend", html);
  for (const tile of [...grid.children].slice(-ids.length)) sight.observe(tile);
  show();
  watchTheEnd();
}

const end = new IntersectionObserver((entries) => {
  if (entries.at(-1).isIntersecting) loading = loading.then(addTiles);
});

// Watching anew reports the end again if it is still in sight.
function watchTheEnd() {
  end.disconnect();
  if (grid.children.length) end.observe(byId("end"));
  else loading = loading.then(addTiles);
}

grid.addEventListener("change", ({ target }) => toggle(Number(target.value)));
byId("deselect").addEventListener("click", () => {
  clear();
  byId("canvas").focus({ preventScroll: true });
});

// A query has a limit, so it takes pictures from all over the selection.
byId("more-like").addEventListener("click", ({ currentTarget: button }) => {
  const step = Math.ceil(selected.size / button.dataset.most);
  const values = { image_id: [...selected].filter((_, at) => at % step === 0) };
  htmx.ajax("POST", button.dataset.url, { source: button, swap: "none", values });
});

// What is answered leaves the selection, so that the next pictures come into sight.
answerForm?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const choice = byId("choice").selectedOptions[0];
  const ids = new Set(event.submitter === byId("answer-all") ? selected : seenAndSelected());
  if (!ids.size || answerForm.ariaBusy) return;
  answerForm.ariaBusy = "true";
  const values = { selected: [...ids].join(" "), choice: choice.value };
  const text = await textAt(choice.dataset.url, values).catch((error) => showNotice(error.message));
  answerForm.ariaBusy = null;
  if (!text) return;
  await htmx.swap({ text, target: byId("answered"), sourceElement: answerForm, swap: "innerHTML" });
  const rest = [...selected].filter((id) => !ids.has(id));
  clear();
  select(rest);
  if (!rest.length) byId("undo")?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("answered"));
});
