// A collection's page: its grid, and the pictures that are picked, uploaded, dropped or pasted.

import { showNotice } from "./notice.js";

const form = document.getElementById("query");
const picker = document.getElementById("files");
const picked = document.getElementById("picked");
const grid = document.getElementById("pictures");

const pickedBoxes = () => [...grid.querySelectorAll("input:checked")];

function showPicked() {
  picked.replaceChildren(
    ...pickedBoxes().map((box) => {
      const chip = document.createElement("button");
      chip.type = "button";
      chip.className = "chip-picture";
      chip.title = chip.ariaLabel = "Take out of the query";
      chip.append(box.closest(".tile").querySelector(".face > *").cloneNode(true));
      chip.addEventListener("click", () => box.click());
      return chip;
    }),
  );
}

// As many tiles as before, so that the page stays where it was scrolled to.
async function renewGrid() {
  const url = `${grid.dataset.url}?at_least=${grid.querySelectorAll(".tile").length}`;
  const ids = new Set(pickedBoxes().map((box) => box.value));
  await htmx.ajax("GET", url, { source: grid, target: grid, swap: "innerHTML" });
  for (const box of grid.querySelectorAll("input")) box.checked = ids.has(box.value);
  showPicked();
}

function searchWith(files) {
  if (!picker) {
    return showNotice("This collection holds imported vectors. Pick one of its own pictures.");
  }
  picker.files = files;
  form.requestSubmit();
}

grid.addEventListener("change", showPicked);
document.addEventListener("scanned", renewGrid);
picker?.addEventListener("change", () => form.requestSubmit());
// A file that was refused must not go along with the next query.
form.addEventListener("htmx:finally:request", () => picker && (picker.value = ""));
addEventListener("pageshow", showPicked);

document.addEventListener("paste", (event) => {
  if (event.clipboardData.files.length) searchWith(event.clipboardData.files);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dragging");
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer.files.length) searchWith(event.dataTransfer.files);
  else showNotice("That was not a file. Save the picture first, or copy and paste it.");
});
