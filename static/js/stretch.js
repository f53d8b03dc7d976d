// A reply holds only the results near the screen. An empty gap stands for those above them.

const list = () => document.getElementById("results");
const tiles = () => [...(list()?.querySelectorAll(":scope > :is(.tile, .panel)") ?? [])];
const skipped = () => Number(list().dataset.skipped);

// The results from a screen above to a screen below: how many to skip, how many to show, and the
// height of the gap.
export function stretchInSight() {
  const boxes = tiles().map((tile) => tile.getBoundingClientRect());
  if (!boxes.length) return { skipped: 0, shown: 0, gap: 0 };
  const listTop = list().getBoundingClientRect().top;
  const perPixel = boxes.length / (boxes.at(-1).bottom - boxes[0].top);
  const shown = Math.ceil(3 * innerHeight * perPixel);
  if (skipped() && boxes[0].top > -innerHeight) {
    // The screen has moved up towards the gap, where there are no tiles to measure.
    const oldGap = boxes[0].top - listTop;
    const gap = Math.max(0, -innerHeight - listTop);
    return { skipped: Math.floor((skipped() * gap) / oldGap), shown, gap };
  }
  const first = Math.max(0, boxes.findIndex((box) => box.bottom > -innerHeight));
  const gap = boxes[first].top - listTop;
  return { skipped: skipped() + first, shown: Math.min(shown, boxes.length - first), gap };
}

// The height lies outside the workspace, so that morphing leaves it alone.
export function leaveGap({ gap }) {
  document.documentElement.style.setProperty("--gap-above-results", `${gap}px`);
}

export function gapIsNear() {
  const first = list()?.querySelector(".tile, .panel");
  return Boolean(first) && skipped() > 0 && first.getBoundingClientRect().top > -innerHeight / 2;
}
