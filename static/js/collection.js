// A collection's page: its grid, and the pictures that are picked, uploaded, dropped or pasted.

import { noticeIn, showNotice } from "./notice.js";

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

// The folder is watched, so even an idle page keeps asking whether anything has changed.
async function followStatus(failedBefore = false) {
  const status = () => document.getElementById("status");
  const { url, contents } = status().dataset;
  if (!url) return; // The collection has been removed.
  const busy = contents === "changing";
  let failure = null;
  try {
    const reply = document.hidden ? null : await fetch(url, { headers: { "HX-Request": "true" } });
    if (reply?.status === 200) {
      const text = await reply.text();
      await htmx.swap({ text, target: status(), sourceElement: status(), swap: "outerMorph" });
      const now = status().dataset;
      // Whether the box takes words depends on the encoder.
      if (now.url && now.encoder !== form.dataset.encoder) return location.reload();
      if (now.url && now.contents !== contents) await renewGrid();
    } else if (reply && !reply.ok) {
      failure = noticeIn(await reply.text());
    }
  } catch {
    failure = "morelike does not answer. Check that it is still running.";
  }
  // Leaving the page also breaks off its requests; by then this timer is gone.
  if (failure && !failedBefore) setTimeout(showNotice, 500, failure);
  setTimeout(followStatus, busy ? 1000 : 2000, Boolean(failure));
}

function searchWith(files) {
  if (!picker) {
    return showNotice("This collection holds imported vectors. Pick one of its own pictures.");
  }
  picker.files = files;
  form.requestSubmit();
}

grid.addEventListener("change", showPicked);
setTimeout(followStatus, 1000);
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
