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

/** Names tend to differ at their ends, so the middle goes. */
export function shortened(text, most) {
  const half = Math.floor((most - 1) / 2);
  return text.length > most ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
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
