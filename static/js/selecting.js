// Selecting pictures in a collection or an album, and moving them within an album.

import { onSelecting } from "./tile_boxes.js";

const grid = document.getElementById("pictures");
const picked = document.getElementById("picked");
const moveForm = document.getElementById("move");
const MOST_CHIPS = 8;
let dragged = null;

const boxes = () => [...grid.querySelectorAll("input")];
const selected = () => boxes().filter((box) => box.checked);
const boxOf = (element) => element.closest(".tile")?.querySelector("input");

function chipFor(box) {
  const chip = document.createElement("button");
  chip.type = "button";
  chip.className = "chip-picture";
  chip.title = chip.ariaLabel = "Take out of the selection";
  chip.append(box.closest(".tile").querySelector(".face > *").cloneNode(true));
  chip.addEventListener("click", () => box.click());
  return chip;
}

function showSelection() {
  const chosen = selected();
  picked.replaceChildren(...chosen.slice(0, MOST_CHIPS).map(chipFor));
  document.body.classList.toggle("selecting", chosen.length > 0);
  document.getElementById("selected").value = chosen.map((box) => box.value).join(" ");
  document.getElementById("selection-size").textContent = `${chosen.length} selected`;
}

function select(ids) {
  for (const box of boxes()) box.checked = ids.has(box.value);
  showSelection();
}

// As many tiles as before, so that the page stays where it was scrolled to.
export async function renewGrid() {
  const url = new URL(grid.dataset.url, location);
  url.searchParams.set("at_least", boxes().length);
  const ids = new Set(selected().map((box) => box.value));
  await htmx.ajax("GET", url.href, { source: grid, target: grid, swap: "innerHTML" });
  select(ids);
}

onSelecting("#pictures", "input", showSelection);

document.getElementById("deselect").addEventListener("click", () => select(new Set()));
addEventListener("pageshow", showSelection);

// A drag moves the selection if it starts on a selected picture, and else that picture alone.
function dropPlace({ target, clientX }) {
  const tile = dragged && target.closest?.("#pictures .tile");
  if (!tile) return null;
  const { left, width } = tile.getBoundingClientRect();
  return { tile, side: clientX < left + width / 2 ? "before" : "after" };
}

function markDropPlace(place) {
  delete grid.querySelector("[data-drop]")?.dataset.drop;
  if (place) place.tile.dataset.drop = place.side;
}

grid.addEventListener("dragstart", (event) => {
  const box = boxOf(event.target);
  if (!moveForm || !box) return event.preventDefault();
  dragged = box.checked ? selected() : [box];
});
grid.addEventListener("dragover", (event) => markDropPlace(dropPlace(event)));
grid.addEventListener("dragend", () => markDropPlace((dragged = null)));
grid.addEventListener("drop", (event) => {
  const place = dropPlace(event);
  if (!place) return;
  const all = boxes();
  const next = all[all.indexOf(boxOf(place.tile)) + (place.side === "after" ? 1 : 0)];
  const values = { selected: dragged.map((box) => box.value).join(" "), before_id: next?.value ?? "" };
  htmx.ajax("POST", moveForm.getAttribute("hx-post"), { source: grid, values, swap: "none" });
});
document.addEventListener("album-changed", renewGrid);
