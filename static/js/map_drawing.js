// Draws the map: dots from afar, and thumbnails from near. A picture goes by its index in `places`.

export const RING = 70; // The radius of what the keyboard selects.
const ACCENT = "#3b62d9";
const CROWD = 3; // Thumbnails show once the pictures in sight would fill the map so many times.
const MOST_ROUND_DOTS = 10_000;
const MOST_KEPT = 600; // Thumbnails.
const PEEK = 170;

export class Drawing {
  colours = []; // Of each picture.
  stressed = null; // Says of a picture whether it stands out. The others are then pale.
  stress = null; // The colour of those, if not their own.
  outline = null;
  peek = null; // The picture under the pointer, with its words.
  inSight = [];
  shown = []; // Those that have thumbnails.
  #thumbnails = new Map();
  #isDue = false;

  // With no `thumbnailUrl` there are only dots.
  constructor(canvas, camera, places, thumbnailUrl) {
    Object.assign(this, { canvas, camera, places, thumbnailUrl });
  }

  spotOf(at) {
    return [this.camera.left(this.places.x[at]), this.camera.top(this.places.y[at])];
  }

  // After a move. Thumbnails never overlap, and those that stand out or are shown already come first.
  arrange() {
    const { camera, places } = this;
    const side = (this.side = Math.min(camera.width, camera.height) < 500 ? 52 : 72);
    this.inSight = [];
    for (let at = 0; at < places.ids.length; at++) {
      const left = camera.left(places.x[at]);
      const top = camera.top(places.y[at]);
      if (left >= 0 && top >= 0 && left <= camera.width && top <= camera.height) this.inSight.push(at);
    }
    const isNear = this.thumbnailUrl && this.inSight.length <= (CROWD * camera.width * camera.height) / side ** 2;
    const before = new Set(this.shown);
    const claim = (at) => 2 * Boolean(this.stressed?.(at)) + before.has(at);
    const taken = [];
    this.shown = (isNear ? [...this.inSight] : []).sort((a, b) => claim(b) - claim(a)).filter((at) => {
      const [left, top] = this.spotOf(at);
      const isFree = taken.every(([x, y]) => Math.max(Math.abs(x - left), Math.abs(y - top)) > side + 3);
      return isFree && taken.push([left, top]);
    });
    this.redraw();
  }

  // Once a move has come to rest, so that nothing is fetched for what only passes by.
  fetchThumbnails() {
    const wanted = new Set(this.peek ? [...this.shown, this.peek.at] : this.shown);
    for (const [at, image] of this.#thumbnails) {
      if (wanted.has(at) || (image.complete && this.#thumbnails.size <= MOST_KEPT)) continue;
      image.removeAttribute("src");
      this.#thumbnails.delete(at);
    }
    for (const at of this.thumbnailUrl ? wanted : []) {
      if (this.#thumbnails.has(at)) continue;
      const image = Object.assign(new Image(), { onload: () => this.redraw() });
      image.src = this.thumbnailUrl(this.places.ids[at]);
      this.#thumbnails.set(at, image);
    }
  }

  pictureAt([left, top]) {
    const away = (at) => Math.max(...this.spotOf(at).map((value, axis) => Math.abs(value - [left, top][axis])));
    const covering = this.shown.find((at) => away(at) <= this.side / 2);
    const near = covering === undefined ? this.within(10, [left, top]) : [covering];
    return near.sort((a, b) => away(a) - away(b))[0];
  }

  within(radius, [left, top]) {
    const { camera, places } = this;
    return this.inSight.filter((at) => (camera.left(places.x[at]) - left) ** 2 + (camera.top(places.y[at]) - top) ** 2 <= radius ** 2);
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  #draw() {
    const { canvas, camera } = this;
    [canvas.width, canvas.height] = [camera.width * devicePixelRatio, camera.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingQuality = "high";
    const isPale = (at) => this.stressed && !this.stressed(at);
    for (const pale of [true, false]) {
      pen.globalAlpha = pale ? 0.16 : 0.9;
      this.#dots(pen, this.inSight.filter((at) => Boolean(isPale(at)) === pale));
    }
    for (const at of this.shown) {
      pen.globalAlpha = isPale(at) ? 0.35 : 1;
      this.#thumbnail(pen, at, this.spotOf(at), this.side);
    }
    pen.globalAlpha = 1;
    if (this.outline || canvas.matches(":focus-visible")) this.#region(pen, style);
    if (this.peek && !this.outline) this.#peek(pen, style);
  }

  #colourOf(at) {
    return (this.stress && this.stressed(at) && this.stress) || this.colours[at] || ACCENT;
  }

  #dots(pen, pictures) {
    const { camera, places } = this;
    const room = Math.sqrt((camera.width * camera.height) / this.inSight.length);
    const radius = Math.min(Math.max(room / 6, 0.9), 4.5);
    let last = null;
    for (const at of pictures) {
      const colour = this.#colourOf(at);
      if (colour !== last) pen.fillStyle = last = colour;
      const left = camera.left(places.x[at]);
      const top = camera.top(places.y[at]);
      if (this.inSight.length > MOST_ROUND_DOTS) {
        pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(left, top, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  #thumbnail(pen, at, [left, top], side) {
    const image = this.#thumbnails.get(at);
    if (!image?.complete || !image.naturalWidth) return;
    const scale = (side - 6) / Math.max(image.naturalWidth, image.naturalHeight);
    const [width, height] = [image.naturalWidth * scale, image.naturalHeight * scale];
    const box = [left - width / 2, top - height / 2, width, height];
    pen.clearRect(...box); // Dots must not show through a pale one.
    pen.drawImage(image, ...box);
    Object.assign(pen, { strokeStyle: this.#colourOf(at), lineWidth: 3, lineJoin: "round" });
    pen.setLineDash([]);
    pen.strokeRect(box[0] - 1, box[1] - 1, width + 2, height + 2);
  }

  #region(pen, style) {
    pen.beginPath();
    if (this.outline) for (const spot of this.outline) pen.lineTo(...spot);
    else pen.arc(...this.camera.centre, RING, 0, 2 * Math.PI);
    pen.closePath();
    Object.assign(pen, { fillStyle: `${ACCENT}22`, strokeStyle: style.color, lineWidth: 1.5 });
    pen.setLineDash([6, 4]);
    pen.fill("evenodd");
    pen.stroke();
  }

  // It lies beside the picture, towards the middle of the map.
  #peek(pen, style) {
    const { at, words } = this.peek;
    const { camera } = this;
    const side = this.thumbnailUrl ? PEEK : 0;
    const [x, y] = this.spotOf(at);
    const left = x + Math.sign(camera.centre[0] - x || 1) * (PEEK + this.side) / 2;
    const top = Math.min(Math.max(y, side / 2 + 28), camera.height - side / 2);
    this.#thumbnail(pen, at, [left, top], side);
    if (!words) return;
    Object.assign(pen, { font: `600 13px ${style.fontFamily}`, textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { fillStyle: style.color, strokeStyle: style.backgroundColor, lineWidth: 6 });
    pen.setLineDash([]);
    pen.strokeText(words, left, top - side / 2 - 6, 1.5 * PEEK);
    pen.fillText(words, left, top - side / 2 - 6, 1.5 * PEEK);
  }
}
