// The large view. `?picture=ID` in the address decides whether it is open, so Back closes it.

import { noticeIn, showNotice } from "./notice.js";

const dialog = document.getElementById("viewer");
let gallery = []; // Fixed when the view opens, since answers re-order the page behind it.

const wanted = () => new URLSearchParams(location.search).get("picture");

function addressWith(id) {
  const url = new URL(location);
  if (id) url.searchParams.set("picture", id);
  else url.searchParams.delete("picture");
  return url;
}

function picturesIn(list) {
  return [...(list?.querySelectorAll("[data-view]") ?? [])].map((link) => link.dataset.view);
}

export async function syncViewer() {
  const id = wanted();
  if (!id) return dialog.close();
  const reply = await fetch(dialog.dataset.source + encodeURIComponent(id), {
    headers: { "HX-Request": "true" },
  }).catch(() => null);
  if (!reply) return showNotice("morelike does not answer. Check that it is still running.");
  const text = await reply.text();
  if (id !== wanted()) return;
  if (!reply.ok) return showNotice(noticeIn(text));
  const swap = dialog.dataset.showing === id ? "innerMorph" : "innerHTML";
  await htmx.swap({ text, target: dialog, sourceElement: dialog, swap });
  dialog.dataset.showing = id;
  for (const button of dialog.querySelectorAll("[data-step]")) {
    button.hidden = !neighbour(button);
  }
  if (!dialog.open) dialog.showModal();
}

function neighbour(button) {
  const at = gallery.indexOf(wanted());
  return at < 0 ? undefined : gallery[at + Number(button.dataset.step)];
}

function close() {
  if (history.state?.openedHere) return history.back();
  history.replaceState(null, "", addressWith(null));
  dialog.close();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-view]");
  const step = event.target.closest("[data-step]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (wanted() === link.dataset.view) return;
    gallery = picturesIn(link.closest("[data-gallery]"));
    history.pushState({ openedHere: true }, "", addressWith(link.dataset.view));
    syncViewer();
  } else if (step && neighbour(step)) {
    history.replaceState(history.state, "", addressWith(neighbour(step)));
    syncViewer();
  } else if (event.target.closest("[data-close]")) {
    close();
  }
});

dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  close();
});
addEventListener("popstate", syncViewer);

gallery = picturesIn([...document.querySelectorAll("[data-gallery]")].at(-1));
syncViewer();
