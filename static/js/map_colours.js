// Gives each group of a colouring its colour, and lists them in the legend.

const REST = "#9a9ca3";
// Paul Tol's "vibrant" and "muted" colours, which colour-blind people can tell apart.
const DISTINCT = ["#0077bb", "#ee7733", "#009988", "#ee3377", "#33bbee", "#999933", "#aa4499", "#cc3311", "#117733", "#ddcc77"];
const GOLDEN_ANGLE = 137.5;

function colourOf(index, count, isOrdered) {
  const share = count > 1 ? index / (count - 1) : 0;
  if (isOrdered) return `oklch(${0.8 - 0.33 * share} 0.16 ${(440 - 170 * share) % 360})`;
  return count <= DISTINCT.length ? DISTINCT[index] : `oklch(${[0.55, 0.76, 0.65][index % 3]} 0.15 ${250 + GOLDEN_ANGLE * index})`;
}

// The groups that have pictures on this map. `members` are indices, as `indexOf` gives them by id.
export function groupsOf(colouring, indexOf) {
  const groups = colouring.groups.map(([name, ids], index, all) => ({
    name,
    colour: colourOf(index, all.length, colouring.is_ordered),
    members: new Set(ids.map((id) => indexOf.get(id)).filter((at) => at !== undefined)),
  }));
  const grouped = new Set(groups.flatMap((group) => [...group.members]));
  const rest = { name: colouring.rest, colour: REST, members: new Set([...indexOf.values()].filter((at) => !grouped.has(at))) };
  return [...groups, rest].filter((group) => group.members.size);
}

// A picture that is in several groups has the colour of the smallest, which would else be hidden.
export function coloursOf(groups, count) {
  const colours = new Array(count);
  for (const group of [...groups].sort((a, b) => b.members.size - a.members.size)) {
    for (const at of group.members) colours[at] = group.colour;
  }
  return colours;
}

export function legendEntry(group, { point, press }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = make("button", { title: `Select: ${group.name}`, onclick: () => press(group) });
  button.append(
    make("span", { className: "name", textContent: group.name }),
    make("span", { className: "quiet", textContent: group.members.size.toLocaleString("en") }),
  );
  button.style.setProperty("--colour", group.colour);
  button.onpointerenter = button.onfocus = () => point(group);
  button.onpointerleave = button.onblur = () => point(null);
  const entry = make("li");
  entry.append(button);
  return entry;
}
