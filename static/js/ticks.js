// The tags that are ticked for the picture on the screen. A card names those that it starts with.

const card = () => document.querySelector(".card.current");
const buttons = () => [...document.querySelectorAll("#ticks [data-tick]")];
const changed = new Map(); // By picture, since a reply may redraw the page at any moment.
const pictureOf = ({ dataset }) => dataset.question.split("-")[0];

function ids() {
  if (!card()) return new Set();
  return changed.get(pictureOf(card())) ?? new Set(card().dataset.ticks?.split(" "));
}

export const offered = () => buttons().map((b) => ({ id: b.dataset.tick, name: b.dataset.name }));
export const ticked = () => offered().filter(({ id }) => ids().has(id));

export function tick(id, isTicked = !ids().has(id)) {
  if (!card()) return;
  const now = ids();
  now[isTicked ? "add" : "delete"](id);
  changed.set(pictureOf(card()), now);
  show();
}

// The button says all that it will store, since some tags may be scrolled out of sight.
function show() {
  if (!buttons().length) return;
  const now = ids();
  for (const button of buttons()) button.ariaPressed = now.has(button.dataset.tick);
  const names = ticked().map(({ name }) => name);
  document.querySelector("#save-ticks > span").textContent = names.length ? `Save: ${names.join(", ")}` : "Save with no tag";
}

document.addEventListener("click", ({ target }) => {
  const id = target.closest("#ticks [data-tick]")?.dataset.tick;
  if (id) tick(id);
});
document.addEventListener("card:shown", show);
document.addEventListener("workspace:shown", show);
show();
