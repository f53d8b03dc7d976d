// Left and right enter a grid of guesses. Up and down scroll the page, until a picture has the focus.

document.addEventListener("keydown", (event) => {
  const all = [...document.querySelectorAll("#questions > .tile")];
  const isElsewhere = event.target.closest("#typing, #outcome, dialog, [popover]");
  if (isElsewhere || event.altKey || event.metaKey || !all.length) return;
  const at = all.indexOf(document.activeElement.closest("#questions > .tile"));
  const columns = getComputedStyle(all[0].parentNode).gridTemplateColumns.split(" ").length;
  const down = at < 0 ? 0 : columns;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down }[event.key];
  const next = step && all[at < 0 ? 0 : at + step];
  if (!next) return;
  event.preventDefault();
  next.querySelector("input").focus();
});
