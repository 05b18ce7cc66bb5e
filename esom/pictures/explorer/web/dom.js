// Small helpers for the document. Users' text enters it only as text nodes and properties.

export const $ = (id) => document.getElementById(id);

export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function icon(name) {
  const svg = $("icon").content.firstElementChild.cloneNode(true);
  svg.firstElementChild.setAttribute("href", `#i-${name}`);
  return svg;
}

export function swatch(colour) {
  return h("i", { className: "swatch", style: `background: ${colour}` });
}

/** Buttons that each hold a value in data-KEY. Gives the function that marks the chosen one. */
export function buttonGroup(key, choose) {
  const buttons = document.querySelectorAll(`button[data-${key}]`);
  for (const button of buttons) button.onclick = () => choose(button.dataset[key]);
  return (value) => {
    for (const button of buttons) button.ariaPressed = String(button.dataset[key] === value);
  };
}

const GROUPED = new Intl.NumberFormat("en");
export const whole = (number) => GROUPED.format(number);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A value for the eye: never fewer digits than stand before the point. */
export function brief(value, digits = 5) {
  if (typeof value !== "number") return String(value ?? "");
  if (Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e15))
    return (+value.toPrecision(digits - 1)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : +value.toPrecision(digits));
}

export function bases(count) {
  const power = Math.min(Math.floor(Math.log10(count || 1) / 3), 3);
  return `${brief(count / 1000 ** power, 3)} ${["bp", "kb", "Mb", "Gb"][power]}`;
}

const ends = (text, each) => `${text.slice(0, each)}…${text.slice(-each)}`;

/** How many letters all these texts share, at their start (1) or their end (-1). */
function shared(texts, way) {
  const letter = (text, nth) => text.at(way > 0 ? nth : -1 - nth);
  let count = 0;
  while (texts.every((t) => count < t.length && letter(t, count) === letter(texts[0], count)))
    count++;
  return count;
}

/** A function that cuts each of these names to `most` letters, keeping what tells them apart. */
export function shortener(names, most) {
  const [cut, half, quarter] = [new Map(), (most - 1) >> 1, (most - 1) >> 2];
  const long = new Set(names.filter((name) => name.length > most));
  for (const group of Map.groupBy(long, (name) => ends(name, quarter)).values()) {
    for (const name of group) cut.set(name, ends(name, half));
    if (most < 8 || new Set(group.map((name) => cut.get(name))).size === group.length) continue;
    const [start, end] = [1, -1].map((way) => Math.max(shared(group, way) - 3, 0));
    const middles = group.map((name) => name.slice(start, Math.max(name.length - end, start + 6)));
    const inner = shortener(middles, most - 2 * quarter - 2);
    for (const [i, name] of group.entries())
      cut.set(name, `${name.slice(0, quarter)}…${inner(middles[i])}…${name.slice(-quarter)}`);
  }
  return (name) => cut.get(name) ?? name;
}

let fading;

/** A failure stays until it is clicked away. */
export function tell(message, failure = false) {
  Object.assign($("toast"), { textContent: message, hidden: false });
  $("toast").classList.toggle("failure", failure);
  clearTimeout(fading);
  if (!failure) fading = setTimeout(() => $("toast").click(), 6000);
}

$("toast").onclick = () => {
  $("toast").hidden = true;
};

/** Open a popover under the element that asks for it, within the window. */
export function openAt(popover, anchor) {
  popover.showPopover();
  const { right, bottom } = anchor.getBoundingClientRect();
  popover.style.left = `${Math.max(right - popover.offsetWidth, 8)}px`;
  popover.style.top = `${Math.max(Math.min(bottom + 6, innerHeight - popover.offsetHeight - 8), 8)}px`;
}
