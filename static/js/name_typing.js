// The box in which a class or a tag is typed. It offers those that fit, or to add a new one.

const MOST_SUGGESTIONS = 6;
const box = () => document.getElementById("typed");
const list = () => document.getElementById("suggestions");
const folded = (name) => name.normalize().trim().toLowerCase();

export const allNames = () =>
  [...document.getElementById("every-name").options].map((o) => ({ id: o.value, name: o.textContent }));

// The one of just that name comes first, and then those that begin with it.
function fitting(typed) {
  const rank = ({ name }) => (folded(name) === typed ? 0 : folded(name).startsWith(typed) ? 1 : 2);
  const found = allNames().filter(({ name }) => folded(name).includes(typed));
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_SUGGESTIONS);
}

function suggestion(words, data) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: words });
  Object.assign(button.dataset, data);
  return button;
}

function suggest() {
  const name = box().value.trim();
  const found = name ? fitting(folded(name)) : [];
  list().replaceChildren(...found.map((each) => suggestion(each.name, { suggested: each.id })));
  if (name && folded(found[0]?.name ?? "") !== folded(name)) {
    list().append(suggestion(`Add “${name}” as a ${box().dataset.entry}`, { added: name }));
  }
}

function clear() {
  box().value = "";
  suggest();
}

// `begin` is called before the box takes the focus, `choose` with an id or "guess", and
// `add` with a new name.
export function onTyped({ begin, choose, add }) {
  document.addEventListener("input", (event) => event.target === box() && suggest());

  document.addEventListener("click", (event) => {
    if (event.target.id === "type-key") {
      begin();
      return box().focus();
    }
    const { suggested, added } = event.target.closest("#suggestions button")?.dataset ?? {};
    if (!suggested && !added) return;
    clear();
    if (event.detail === 0) box().focus(); // Whoever types one name will type the next.
    if (suggested) choose(suggested);
    else add(added);
  });

  document.addEventListener("keydown", (event) => {
    if (!event.target.closest("#typing") || event.isComposing) return;
    const stops = [box(), ...list().children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    } else if (event.key === "Escape") {
      clear();
      box().blur();
    } else if (event.key !== "Enter" || (event.target !== box() && !event.repeat)) {
      return;
    } else if (event.repeat) {
      // A key that is held down must not answer for pictures that nobody has looked at.
    } else if (!stops[1]) {
      choose("guess");
    } else if (stops[1].dataset.added) {
      stops[1].focus(); // It may be a typing slip, so adding it takes a second Enter.
    } else {
      stops[1].click();
    }
    event.preventDefault();
  });
}
