// Selecting many pictures among the results of classes or tags, to answer them at once.

import { send } from "./queue.js";
import { onSelecting } from "./tile_boxes.js";

// By the id of each picture, the class or the tag that it was shown under. A reply holds only the
// tiles near the screen, so the boxes cannot keep it.
export const selection = new Map();
export const selectedIds = () => [...selection.keys()].join(" ");
const boxes = () => [...document.querySelectorAll("#results [data-select]")];

function show() {
  for (const box of boxes()) box.checked = selection.has(box.value);
  document.body.classList.toggle("selecting", selection.size > 0);
  const size = document.getElementById("many-size");
  if (size) size.textContent = `${selection.size} selected`;
}

function note(some) {
  const isNew = !selection.size;
  for (const box of some) {
    if (box.checked) selection.set(box.value, box.dataset.select);
    else selection.delete(box.value);
  }
  show();
  if (isNew) document.dispatchEvent(new Event("selection:begun"));
}

// A refused answer brings the selection back.
export function sendSelection(action, fields) {
  const sent = [...selection];
  if (!sent.length) return;
  selection.clear();
  show();
  send(action, fields, () => {
    for (const pair of sent) selection.set(...pair);
    show();
  });
}

export function onMany(answer) {
  document.addEventListener("click", ({ target }) => {
    const choice = target.closest("[data-many]")?.dataset.many;
    if (choice) answer(choice);
  });
}

function isInSight(box) {
  const { top, bottom } = box.closest(".tile").getBoundingClientRect();
  const middle = (top + bottom) / 2;
  const from = document.querySelector(".bar").getBoundingClientRect().bottom;
  return middle > from && middle < document.getElementById("many").getBoundingClientRect().top;
}

document.addEventListener("click", ({ target }) => {
  const id = target.closest("#many button")?.id;
  if (id === "many-none") selection.clear();
  // Only those on the screen, so that no picture gets an answer unseen.
  if (id === "many-all") for (const box of boxes().filter(isInSight)) selection.set(box.value, box.dataset.select);
  if (id) show();
});

onSelecting("#results", "[data-select]", note);
document.addEventListener("workspace:shown", show);
document.addEventListener("htmx:after:swap", show);
addEventListener("pageshow", show);
