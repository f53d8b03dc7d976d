// The page of a collection or an album: its status, and pictures that are uploaded, dropped or pasted.

import { noticeIn, showNotice } from "./notice.js";
import { isDraggingATile, renewGrid } from "./selecting.js";

const form = document.getElementById("query");
const picker = document.getElementById("files");

// The folder is watched, so even an idle page keeps asking whether anything has changed.
async function followStatus(failedBefore = false) {
  const status = () => document.getElementById("status");
  const { url, contents } = status()?.dataset ?? {};
  if (!url) return; // This is an album, or the collection has been removed.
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

setTimeout(followStatus, 1000);
picker?.addEventListener("change", () => form.requestSubmit());
// A file that was refused must not go along with the next query.
form.addEventListener("htmx:finally:request", () => picker && (picker.value = ""));
// A search that starts in the large view is confined as one that starts in the query box is.
const viewer = document.getElementById("viewer");
const filters = new URL(form.getAttribute("hx-post"), location).search.slice(1);
viewer.addEventListener("htmx:config:request", (event) => {
  const { request } = event.detail.ctx;
  if (request.action.endsWith("/search")) request.action += `?${filters}`;
});
viewer.addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='/crop?']");
  if (link && !link.search.endsWith(filters)) link.search += `&${filters}`;
});

document.addEventListener("paste", (event) => {
  if (event.clipboardData.files.length) searchWith(event.clipboardData.files);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  if (!isDraggingATile()) document.body.classList.add("dragging");
});
document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dragging");
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (isDraggingATile()) return;
  if (event.dataTransfer.files.length) searchWith(event.dataTransfer.files);
  else showNotice("That was not a file. Save the picture first, or copy and paste it.");
});
