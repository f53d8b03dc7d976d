// Which part of the map is in sight. The address holds it, so a reload or Back shows it again.

const MARGIN = 44;
const MOST_ZOOM = 2000;
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  // `spans` are the map's own width and height.
  constructor(canvas, spans) {
    Object.assign(this, { canvas, spans });
    const stored = location.hash.slice(1).split(",").map(Number);
    this.goTo(...(stored.length === 3 && stored.every(Number.isFinite) ? stored : []));
    this.measure();
  }

  measure() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const fits = [this.width, this.height].map((room, axis) => (room - 2 * MARGIN) / Math.max(this.spans[axis], 0.1));
    this.unzoomed = Math.max(Math.min(...fits), 1);
  }

  goTo(x = 0.5, y = 0.5, zoom = 1) {
    [this.x, this.y, this.zoom] = [clamped(x, 0, 1), clamped(y, 0, 1), clamped(zoom, 1, MOST_ZOOM)];
  }

  get scale() {
    return this.unzoomed * this.zoom;
  }

  get centre() {
    return [this.width / 2, this.height / 2];
  }

  left(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  top(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  move(right, down) {
    this.goTo(this.x - right / this.scale, this.y - down / this.scale, this.zoom);
  }

  // What lies at `spot` stays there.
  zoomBy(factor, spot = this.centre) {
    const zoom = clamped(this.zoom * factor, 1, MOST_ZOOM);
    const [right, down] = spot.map((at, axis) => ((at - this.centre[axis]) / this.scale) * (1 - this.zoom / zoom));
    this.goTo(this.x + right, this.y + down, zoom);
  }

  store() {
    const isUsual = this.x === 0.5 && this.y === 0.5 && this.zoom === 1;
    const url = new URL(location);
    url.hash = isUsual ? "" : [this.x.toFixed(5), this.y.toFixed(5), this.zoom.toFixed(2)].join();
    history.replaceState(history.state, "", url);
  }
}
