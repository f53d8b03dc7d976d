// The large view. `?picture=ID` in the address decides whether it is open, so Back closes it.

import { NO_REPLY, noticeIn, showNotice } from "./notice.js";
import { spotAt, zoomIn, zoomOut } from "./zoom.js";

const dialog = document.getElementById("viewer");
const viewed = document.getElementById("viewed");
// The thumbnail of each picture, by id. It is fixed when the view opens, since answers reorder the
// page behind it.
let gallery = new Map();
let zoomedAt = null; // The next picture is zoomed there too, so that frames can be compared.

const wanted = () => new URLSearchParams(location.search).get("picture");

function addressWith(id) {
  const url = new URL(location);
  if (id) url.searchParams.set("picture", id);
  else url.searchParams.delete("picture");
  return url;
}

function picturesIn(list) {
  const links = [...(list?.querySelectorAll("[data-view]") ?? [])];
  const thumbnailOf = (link) => link.closest(".tile")?.querySelector("img, .nameplate");
  return new Map(links.map((link) => [link.dataset.view, thumbnailOf(link)?.cloneNode(true)]));
}

export const viewerIsOpening = () => Boolean(wanted()) && !dialog.open;

export async function syncViewer() {
  const id = wanted();
  if (!id) return dialog.close();
  const reply = await fetch(dialog.dataset.source + encodeURIComponent(id), {
    headers: { "HX-Request": "true" },
  }).catch(() => null);
  const text = await reply?.text();
  if (id !== wanted()) return;
  if (!reply?.ok) {
    if (!dialog.open) history.replaceState(null, "", addressWith(null));
    return showNotice(reply ? noticeIn(text) : NO_REPLY);
  }
  const swap = dialog.dataset.showing === id ? "innerMorph" : "innerHTML";
  await htmx.swap({ text, target: viewed, sourceElement: viewed, swap });
  dialog.dataset.showing = id;
  if (id !== wanted()) return turnTo(wanted());
  offerSteps();
  if (!dialog.open) dialog.showModal();
  if (zoomedAt) zoom(swap === "innerMorph");
}

function zoom(isAsItWas = false) {
  viewed.querySelector(".zoom-button")?.setAttribute("aria-pressed", Boolean(zoomedAt));
  if (!zoomedAt) zoomOut();
  else if (!isAsItWas) zoomIn([viewed.querySelector(".large")], () => zoomedAt.spot, zoomedAt.moved);
}

// A click zooms where it lies, and the key where the picture is in focus.
function toggleZoom(event) {
  const box = event.target.closest(".large");
  const focus = () => JSON.parse(viewed.querySelector("[data-spot]")?.dataset.spot ?? "[0.5, 0.5]");
  zoomedAt = zoomedAt ? null : { spot: box ? spotAt(box, event) : focus(), moved: [0, 0] };
  zoom();
}

// Show another picture at once, from its thumbnail, so that the next key is about that picture.
// The rest of the side is still about the last one, and is out of use until the server replies.
function turnTo(id) {
  if (!id) return;
  history.replaceState(history.state, "", addressWith(id));
  delete dialog.dataset.showing;
  viewed.querySelector(".large").replaceChildren(gallery.get(id) ?? "");
  for (const part of viewed.querySelectorAll(".viewer-side > *")) {
    part.inert = !("follows" in part.dataset);
  }
  for (const button of viewed.querySelectorAll("[data-follows] button")) {
    button.value = id;
    button.ariaPressed = "false";
  }
  offerSteps();
  syncViewer();
}

function offerSteps() {
  for (const button of viewed.querySelectorAll("[data-step]")) button.hidden = !neighbour(button);
}

function neighbour(button) {
  const ids = [...gallery.keys()];
  const at = ids.indexOf(wanted());
  return at < 0 ? undefined : ids[at + Number(button.dataset.step)];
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
    if (dialog.open) return turnTo(link.dataset.view);
    history.pushState({ openedHere: true }, "", addressWith(link.dataset.view));
    syncViewer();
  } else if (step) {
    turnTo(neighbour(step));
  } else if (event.target.closest("#viewer :is(.zoom-button, .zoom, .large:has(.zoom) > img)")) {
    toggleZoom(event);
  } else if (event.target.closest("[data-close]")) {
    close();
  }
});

dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  close();
});
// A notice that was shown in the view must outlast it.
dialog.addEventListener("close", () => {
  zoomedAt = null;
  viewed.querySelector(".zoom")?.replaceChildren();
  viewed.querySelector(".zoom-button")?.setAttribute("aria-pressed", false);
  const notice = dialog.querySelector(".notice:popover-open");
  if (notice) document.body.appendChild(notice).showPopover();
});
addEventListener("popstate", syncViewer);

gallery = picturesIn([...document.querySelectorAll("[data-gallery]")].at(-1));
syncViewer();
