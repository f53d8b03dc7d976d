// The search box: words that are typed, and pictures that are uploaded, dropped or pasted.

import { showNotice } from "./notice.js";

const PAUSE_MS = 150;
const form = () => document.getElementById("query");
const picker = () => document.getElementById("files");

// The server loads its text model and reads the words while they are typed, one request at a time.
let pause = null;
let reading = Promise.resolve();
let lastRead = null;

function readAhead() {
  reading = reading.then(async () => {
    const fields = new FormData(form());
    const body = new URLSearchParams(["collection_id", "text"].map((name) => [name, fields.get(name)]));
    if (String(body) === lastRead) return;
    lastRead = String(body);
    await fetch(form().dataset.typing, { method: "POST", body }).catch(() => {});
  });
}

function readAtAPause() {
  clearTimeout(pause);
  if (form()?.elements.text) pause = setTimeout(readAhead, PAUSE_MS);
}

for (const type of ["focusin", "input"]) {
  document.addEventListener(type, ({ target }) => target.matches("#query :is([name=text], select)") && readAtAPause());
}
if (document.activeElement?.matches("#query [name=text]")) readAtAPause();
document.addEventListener("submit", () => clearTimeout(pause));

function searchWith(files) {
  if (!picker()) {
    return showNotice("This collection holds imported vectors. Pick one of its own pictures.");
  }
  picker().files = files;
  form().requestSubmit();
}

document.addEventListener("change", ({ target }) => target === picker() && form().requestSubmit());
// A file that was refused must not go along with the next query.
document.addEventListener("htmx:finally:request", ({ target }) => {
  if (target === form() && picker()) picker().value = "";
});

// A tile that is dragged within the page is being moved, and is no query.
let beganHere = false;
document.addEventListener("dragstart", () => (beganHere = true));
document.addEventListener("dragend", () => (beganHere = false));

if (form()) {
  document.addEventListener("paste", (event) => {
    if (event.clipboardData.files.length) searchWith(event.clipboardData.files);
  });
  document.addEventListener("dragover", (event) => {
    if (event.target.matches?.("[type=file]")) return;
    event.preventDefault();
    if (!beganHere) document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) document.body.classList.remove("dragging");
  });
  document.addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    if (event.target.matches?.("[type=file]")) return; // Such as that of a table of answers.
    event.preventDefault();
    if (beganHere) return;
    if (event.dataTransfer.files.length) searchWith(event.dataTransfer.files);
    else showNotice("That was not a file. Save the picture first, or copy and paste it.");
  });
}
