// Mouse, pen and fingers on the map.

import { panBy, toMap, toScreen, zoomBy } from "./camera.js";
import { $ } from "./dom.js";
import * as grid from "./grid.js";
import { dotNear, hover } from "./hover.js";
import { clear, modeOf, ofPolygon, ofRows, select, startFlood } from "./selection.js";
import { on, set, state } from "./state.js";

const SLACK = 4; // pixels that a click may slip

const surface = $("ink");
const pressed = new Map(); // the place of each pointer that is down
let gesture = null;
let spaceIsDown = false;

const placeOf = (event) => [event.offsetX, event.offsetY];
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** A polygon's last corner is loose: it follows the pointer. */
export function finishPath(mode) {
  const corners = state.tool === "polygon" ? state.path.slice(0, -1) : state.path;
  if (corners.length >= 3) select(ofPolygon(corners), mode);
  set({ path: [] });
}

export function dropCorner() {
  set({ path: state.path.length > 2 ? state.path.toSpliced(-2, 1) : [] });
}

function click(place, mode) {
  const at = toMap(place);
  const { found } = dotNear(at);
  if (state.tool === "polygon") {
    const fixed = state.path.slice(0, -1);
    const isNear = (corner) => apart(toScreen(corner), place) < 2 * SLACK;
    if (fixed.length >= 3 && (isNear(fixed[0]) || isNear(fixed.at(-1)))) finishPath(mode);
    else set({ path: [...fixed, at, at] });
  } else if (state.tool === "flood") {
    if (grid.neuronAt(at) >= 0) startFlood(grid.neuronAt(at), mode);
  } else if (found.length) select(ofRows(found), mode);
  else if (mode === "replace") clear();
}

surface.onpointerdown = (event) => {
  surface.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, placeOf(event));
  const isTool = event.button === 0 && !spaceIsDown && pressed.size === 1;
  const draws = isTool && state.tool === "lasso";
  gesture = { start: placeOf(event), mode: modeOf(event), draws, clicks: isTool };
  if (state.tool === "lasso") set({ path: draws ? [toMap(placeOf(event))] : [] });
};

surface.onpointermove = (event) => {
  const [place, before] = [placeOf(event), pressed.get(event.pointerId)];
  hover(before || state.path.length ? null : place);
  if (!before) {
    if (state.path.length) set({ path: state.path.with(-1, toMap(place)) });
    return;
  }
  if (gesture.clicks && apart(place, gesture.start) < SLACK) return;
  gesture.clicks = false;
  pressed.set(event.pointerId, place);
  const other = [...pressed.values()].find((each) => each !== place);
  if (other) zoomBy(apart(place, other) / (apart(before, other) || 1), other);
  else if (!gesture.draws) panBy(place[0] - before[0], place[1] - before[1]);
  else if (state.path.length) set({ path: [...state.path, toMap(place)] });
};

surface.onpointerup = (event) => {
  if (!pressed.delete(event.pointerId)) return;
  if (gesture.draws) finishPath(gesture.mode);
  if (gesture.clicks) click(placeOf(event), gesture.mode);
};

surface.onpointercancel = (event) => {
  pressed.delete(event.pointerId);
  set({ path: [] });
};

surface.onpointerleave = () => hover(null);
surface.oncontextmenu = (event) => event.preventDefault();

surface.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const speed = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002; // Ctrl is a pinch
    zoomBy(Math.exp(-speed * event.deltaY), placeOf(event));
  },
  { passive: false },
);

for (const type of ["keydown", "keyup", "blur"]) {
  addEventListener(type, (event) => {
    if (event.key === " " || type === "blur") spaceIsDown = type === "keydown";
  });
}

on("tool", () => {
  surface.dataset.tool = state.tool;
  set({ path: [] });
});
