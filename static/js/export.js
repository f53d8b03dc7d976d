// The export menu: it offers only what fits together, and says what the download will hold.

import { NO_REPLY, noticeIn } from "./notice.js";

const menu = document.getElementById("export");
const form = menu.querySelector("form");
const count = document.getElementById("export-count");
const { format, scope } = form.elements;
let asking;

function offer() {
  // Answers are a table, and not a list of files.
  const listsFiles = scope?.value !== "answers";
  if (!listsFiles && "files" in format.selectedOptions[0].dataset) format.value = "csv";
  for (const each of form.querySelectorAll("[data-files], [data-formats]")) {
    const fitsScope = listsFiles || !("files" in each.dataset);
    const fitsFormat = each.dataset.formats?.split(" ").includes(format.value) ?? true;
    each.disabled = each.hidden = !(fitsScope && fitsFormat);
  }
  // Sidecars are usually written in place, which has a button of its own.
  form.elements.download.classList.toggle("primary", format.value !== "xmp");
}

async function sayWhatItHolds() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  count.ariaBusy = "true";
  let words;
  let notes = [];
  let guesses;
  try {
    const query = new URLSearchParams(new FormData(form));
    // With this header, a refusal comes as a notice, and not as a whole page.
    const reply = await fetch(`${count.dataset.source}?${query}`, { signal, headers: { "HX-Request": "true" } });
    if (reply.ok) ({ summary: words, notes = [], guesses } = await reply.json());
    else words = noticeIn(await reply.text());
  } catch {
    words = NO_REPLY;
  }
  if (signal.aborted) return;
  const lines = notes.map((note) => Object.assign(document.createElement("small"), { textContent: note }));
  count.replaceChildren(words, ...lines);
  count.ariaBusy = "false";
  form.dispatchEvent(new CustomEvent("counted", { detail: { guesses } }));
}

form.addEventListener("input", () => {
  offer();
  sayWhatItHolds();
});
menu.addEventListener("toggle", (event) => {
  if (event.newState !== "open") return;
  offer();
  count.textContent = "Counting…"; // Answers may have changed the list since it was last open.
  sayWhatItHolds();
});
offer();
