// The colour bar, and the view with its legend as a PNG.

import { styleOf } from "./classes.js";
import { $, brief } from "./dom.js";
import { look } from "./ground.js";
import { numbersOf } from "./legend.js";
import { on, state } from "./state.js";
import { drawTiles, pixelRatio } from "./tiles.js";

const [MARGIN, LINE, BAR] = [14, 22, 160];
const FONT = "13px system-ui, sans-serif";

on("scene palette", () => {
  const { colours } = look();
  $("bar").width = colours.length;
  const image = new ImageData(new Uint8ClampedArray(colours.buffer), colours.length);
  $("bar").getContext("2d").putImageData(image, 0, 0);
  $("bar-title").textContent = state.scene.title;
  [$("bar-low").textContent, $("bar-high").textContent] = state.scene.range.map((end) =>
    brief(end, 3),
  );
});

export function picture() {
  drawTiles(Infinity);
  const [{ width, height }, ratio] = [state.camera, pixelRatio()];
  const canvas = new OffscreenCanvas(1, 1);
  const pen = Object.assign(canvas.getContext("2d"), { font: FONT });
  const caption = `${state.scene.title}   ${$("bar-low").textContent}`;
  const barLeft = MARGIN + pen.measureText(caption).width + 6;

  const kind = state.colourBy; // the regions carry their own names
  let [x, y] = [barLeft + BAR + 90, height + MARGIN];
  const shown = numbersOf(kind).filter((number) => !state.hidden[kind].has(number));
  const entries = shown.map((number) => {
    const style = styleOf(kind, number);
    const room = pen.measureText(style.name).width + 34;
    if (x + room > width) [x, y] = [MARGIN, y + LINE];
    x += room;
    return { ...style, left: x - room, top: y };
  });

  Object.assign(canvas, { width: $("map").width, height: Math.ceil((y + 2 * MARGIN) * ratio) });
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, canvas.width, canvas.height);
  for (const id of ["map", "ink"]) pen.drawImage($(id), 0, 0);
  pen.scale(ratio, ratio);
  Object.assign(pen, { font: FONT, fillStyle: "#161a22" });
  pen.fillText(caption, MARGIN, height + MARGIN + 11);
  pen.drawImage($("bar"), barLeft, height + MARGIN, BAR, 13);
  pen.strokeRect(barLeft, height + MARGIN, BAR, 13);
  pen.fillText($("bar-high").textContent, barLeft + BAR + 6, height + MARGIN + 11);
  for (const { name, left, top } of entries) pen.fillText(name, left + 18, top + 11);
  for (const { colour, left, top } of entries) {
    Object.assign(pen, { fillStyle: colour }).fillRect(left, top, 13, 13);
  }
  return canvas.convertToBlob();
}
