// The query box: pictures that are picked, uploaded, dropped or pasted.

import { showNotice } from "./notice.js";

const form = document.getElementById("query");
const picker = document.getElementById("files");
const picked = document.getElementById("picked");

function showPicked() {
  const boxes = document.querySelectorAll("#pictures input:checked");
  picked.replaceChildren(
    ...[...boxes].map((box) => {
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

function searchWith(files) {
  if (!picker) {
    return showNotice("This collection holds imported vectors. Pick one of its own pictures.");
  }
  picker.files = files;
  form.requestSubmit();
}

document.getElementById("pictures").addEventListener("change", showPicked);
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
