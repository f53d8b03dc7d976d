// The page of a collection or an album: its status, and searches from its large view.

import { NO_REPLY, hideNotice, noticeIn, showNotice } from "./notice.js";
import "./query.js";
import { renewGrid } from "./selecting.js";

const form = document.getElementById("query");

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
    failure = NO_REPLY;
  }
  // Leaving the page also breaks off its requests; by then this timer is gone.
  if (failure && !failedBefore) setTimeout(showNotice, 500, failure);
  if (failedBefore && !failure && !document.hidden) hideNotice();
  setTimeout(followStatus, busy ? 1000 : 2000, document.hidden ? failedBefore : Boolean(failure));
}

setTimeout(followStatus, 1000);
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
