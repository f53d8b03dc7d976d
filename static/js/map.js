// The page of a map. It fetches the places and the colours, and joins the parts.

import { Camera } from "./map_camera.js";
import { coloursOf, groupsOf, legendEntry } from "./map_colours.js";
import { Drawing, RING } from "./map_drawing.js";
import { encloses, followGestures } from "./map_gestures.js";
import { clear, select, selected, toggle } from "./map_selection.js";
import { showNotice, textAt } from "./notice.js";

const REST_MS = 120;
const byId = (id) => document.getElementById(id);
const [page, canvas, lasso, colourChoice] = ["map", "canvas", "lasso", "colour"].map(byId);
const counted = (count) => `${count.toLocaleString("en")} picture${count === 1 ? "" : "s"}`;
const fetched = (url) => textAt(url).then(JSON.parse);

const places = await fetched(page.dataset.places).catch((error) => {
  byId("making").hidden = true;
  showNotice(error.message, () => location.reload());
  return new Promise(() => {});
});
const { ids } = places;
const indexOf = new Map(ids.map((id, at) => [id, at]));
const spans = [places.x, places.y].map((all) => 2 * all.reduce((most, at) => Math.max(most, at - 0.5), 0));
const camera = new Camera(canvas, spans);
const { images } = page.dataset;
const drawing = new Drawing(canvas, camera, places, images && ((id) => `${images}${id}/thumbnail`));
let groups = [];
let resting = null;

const namesOf = (at) => groups.filter((group) => group.members.has(at)).map((group) => group.name);
const selectAt = (pictures) => select(pictures.map((at) => ids[at]));
const inRing = () => drawing.within(RING, camera.centre);

// A screen reader reads this out, so it says what the ring holds.
function describe() {
  if (!canvas.matches(":focus-visible")) {
    const hint = images && !drawing.shown.length && drawing.inSight.length ? ". Zoom in to see them" : "";
    return `${drawing.inSight.length < ids.length ? `${drawing.inSight.length.toLocaleString("en")} of ` : ""}${counted(ids.length)}${hint}`;
  }
  const held = inRing();
  const counts = groups.map((group) => held.filter((at) => group.members.has(at)).length);
  const most = Math.max(0, ...counts);
  return `${counted(held.length)} in the ring${most ? `, ${most.toLocaleString("en")} of them “${groups[counts.indexOf(most)].name}”` : ""}`;
}

function atRest() {
  clearTimeout(resting);
  resting = setTimeout(() => {
    drawing.fetchThumbnails();
    camera.store();
    const words = describe();
    if (byId("in-sight").textContent !== words) byId("in-sight").textContent = words;
  }, REST_MS);
}

function moved() {
  drawing.peek = null;
  drawing.arrange();
  atRest();
}

function stress(group) {
  drawing.stress = group?.colour;
  drawing.stressed = group ? (at) => group.members.has(at) : selected.size ? (at) => selected.has(ids[at]) : null;
  moved();
}

function selectGroup(group) {
  clear();
  selectAt([...group.members]);
}

async function recolour() {
  const colour = colourChoice.value;
  const [url, address] = [new URL(page.dataset.colours, location), new URL(location)];
  for (const each of [url, address]) each.searchParams.set("colour", colour);
  history.replaceState(history.state, "", address);
  const colouring = await fetched(url).catch((error) => error);
  if (colour !== colourChoice.value) return;
  const failed = colouring instanceof Error;
  groups = failed ? [] : groupsOf(colouring, indexOf);
  byId("no-colours").textContent = failed ? colouring.message : "";
  byId("legend").replaceChildren(...groups.map((group) => legendEntry(group, { point: stress, press: selectGroup })));
  drawing.colours = coloursOf(groups, ids.length);
  stress(null);
}

followGestures(canvas, camera, {
  isSelecting: () => lasso.ariaPressed === "true",
  move: moved,
  enter: () => selectAt(inRing()),
  enclose: (outline) => selectAt(drawing.inSight.filter((at) => encloses(outline, ...drawing.spotOf(at)))),
  outline(outline) {
    drawing.outline = outline;
    drawing.redraw();
  },
  hover(spot) {
    const at = spot ? drawing.pictureAt(spot) : undefined;
    if (at === drawing.peek?.at) return;
    drawing.peek = at === undefined ? null : { at, words: namesOf(at).join(", ") };
    canvas.classList.toggle("on-picture", at !== undefined);
    drawing.redraw();
    atRest();
  },
  click(spot, isSelecting) {
    const at = drawing.pictureAt(spot);
    if (at === undefined) return;
    if (isSelecting) return toggle(ids[at]);
    byId("opener").dataset.view = ids[at]; // viewer.js opens the large view.
    byId("opener").click();
  },
});

const moves = { "zoom-in": () => camera.zoomBy(2), "zoom-out": () => camera.zoomBy(0.5), "zoom-all": () => camera.goTo() };
for (const [id, move] of Object.entries(moves)) {
  byId(id).addEventListener("click", () => {
    move();
    moved();
  });
}
lasso.addEventListener("click", () => (lasso.ariaPressed = String(lasso.ariaPressed !== "true")));
for (const type of ["focus", "blur"]) canvas.addEventListener(type, moved);
colourChoice.addEventListener("change", recolour);
document.addEventListener("answered", recolour);
document.addEventListener("selection-changed", () => stress(null));
new ResizeObserver(() => {
  camera.measure();
  moved();
}).observe(canvas);

byId("making").hidden = true;
byId("nothing").hidden = ids.length > 0;
if (ids.length) recolour();
