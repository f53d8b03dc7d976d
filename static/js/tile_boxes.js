// The boxes that select tiles. Shift selects a range.

// `list` and `box` are selectors, since a list may be drawn anew. `changed` follows every click.
export function onSelecting(list, box, changed) {
  let lastClicked = null; // Its value.

  // Once a picture is selected, a click on another selects it too, and does not open it.
  function select(event) {
    const { target, shiftKey } = event;
    const own = target.closest(`${list} .tile`)?.querySelector(box);
    const isSelecting = document.body.classList.contains("selecting");
    if (!own || !(target.closest("label") || (target.closest(".face") && (shiftKey || isSelecting)))) return;
    if (target !== own) {
      // Browsers differ in whether a label passes a Shift-click on to its box.
      event.preventDefault();
      event.stopPropagation();
      own.checked = !own.checked;
    }
    const all = [...document.querySelectorAll(`${list} ${box}`)];
    const ends = [all.findIndex((each) => each.value === lastClicked), all.indexOf(own)];
    const isRange = shiftKey && isSelecting && ends[0] >= 0;
    const some = isRange ? all.slice(Math.min(...ends), Math.max(...ends) + 1) : [own];
    for (const each of some) each.checked = own.checked;
    lastClicked = own.value;
    changed(some);
  }

  document.body.addEventListener("click", select);
}
