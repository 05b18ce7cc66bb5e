// The Download menu, and the ways to start the regions afresh.

import { replaceMask } from "./classes.js";
import { $, h, tell } from "./dom.js";
import * as files from "./files.js";
import * as grid from "./grid.js";
import { readRegions } from "./loading.js";
import { picture } from "./picture.js";
import { added, data, dataCount } from "./rows.js";
import { MAIN, set, state, unpackScheme } from "./state.js";
import { facts } from "./unpack.js";

// In a notebook the page has no file.
const fileName = location.protocol === "about:" ? "" : location.pathname.split("/").at(-1);
export const stem = decodeURIComponent(fileName).replace(/(\.esomana)?\.html?$/i, "") || "map";

const markSafe = (part) => set({ downloaded: { ...state.downloaded, [part]: state[part] } });

/** `keeps` names the edits that the file holds in full. */
async function download(ending, content, keeps) {
  const href = URL.createObjectURL(new Blob(await content(), { type: "application/octet-stream" }));
  h("a", { href, download: stem + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  if (keeps) markSafe(keeps);
}

export function saveMain() {
  if (MAIN === "bins") download(".bins.tsv", files.bins, "bins");
  else download(".regions.json", files.regions, "mask");
}

function item(title, ending, content, { keeps, note, obstacle } = {}) {
  const onclick = () => {
    $("downloads").hidePopover();
    download(ending, content, keeps);
  };
  const remark = obstacle || note;
  return h(
    "button",
    { onclick, disabled: !!obstacle },
    h("span", {}, title),
    h("code", {}, ending),
    remark && h("small", {}, remark),
  );
}

function selectionItems(rows, prefix) {
  const chosen = files.chosenIn(rows);
  const obstacle = !chosen.length && " ";
  const elsewhere = "download the keys and run esom select --keys";
  const texts = rows.columns.filter(({ values }) => Array.isArray(values));
  const remarks = [
    texts.length && "A .lrn holds no text columns.",
    rows.rounded && "Values are rounded to about 7 digits.",
    (texts.length || rows.rounded) && `For the whole rows, ${elsewhere}.`,
  ];
  const isWhole = rows.columns.length && chosen.every((i) => rows.slots[i] >= 0);
  return [
    item(`Selected ${prefix ? "new " : ""}rows`, `${prefix}.selected.lrn`, () => files.lrn(rows), {
      obstacle: obstacle || (!isWhole && `This page lacks values: ${elsewhere}.`),
      note: remarks.filter(Boolean).join(" "),
    }),
    item("Their keys", `${prefix}.keys.txt`, () => files.keyList(rows), { obstacle }),
  ];
}

function ofBins() {
  return [
    h("h3", {}, "Bins"),
    item("The bin of each contig", ".bins.tsv", files.bins, {
      keeps: "bins",
      note: "To apply it, run esom bins again with --bins and this file.",
    }),
    item("The selected contigs' names", ".contigs.txt", files.contigs, {
      obstacle: !files.chosenIn(data).length && " ",
    }),
  ];
}

function ofRegions() {
  return [
    h("h3", {}, "Regions"),
    dataCount &&
      item("The region of each row", ".regions.cls", () => files.rowClasses("mask", data)),
    added && item("The region of each new row", ".new.cls", () => files.rowClasses("mask", added)),
    item("Class mask", ".mask.cls", files.mask, { keeps: "mask" }),
    item("Outlines", ".regions.json", files.regions, {
      keeps: "mask",
      note: "To load again, or replay with esom mask --regions.",
    }),
    dataCount && [
      h("h3", {}, "Selection"),
      selectionItems(data, ""),
      item("1 if selected, else 0", ".selection.cls", files.selectionClasses, {
        obstacle: !files.chosenIn(data).length && " ",
      }),
    ],
    added && selectionItems(added, ".new"),
    h("h3", {}, "More"),
    state.labels.styles.size &&
      item("Row classes", ".classes.cls", () => files.rowClasses("labels", data), {
        keeps: "labels",
      }),
    dataCount && item("Row names", ".edited.names", files.names, { keeps: "names" }),
  ];
}

function print() {
  const { millimetres, dpi, whole } = $("print").elements;
  return picture({ millimetres: +millimetres.value, dpi: +dpi.value, whole: !!whole.value });
}

$("downloads").addEventListener("beforetoggle", ({ newState }) => {
  if (newState !== "open") return;
  const entries = [
    ...(MAIN === "bins" ? ofBins() : ofRegions()),
    h("h3", {}, "For print"),
    item("Picture, with its legend", ".png", print),
  ];
  $("files").replaceChildren(...entries.flat(2).filter(Boolean));
});

async function load(file) {
  try {
    if (MAIN === "bins") throw new Error("a table of bins goes to esom bins --bins");
    const { mask, isChecked } = readRegions(await file.text());
    replaceMask(mask);
    const doubt = isChecked
      ? ""
      : " It does not say which map it was drawn on; check the outlines.";
    tell(`Loaded the regions of ${file.name}.${doubt}`);
  } catch (error) {
    tell(`${file.name}: ${error.message}`, true);
  }
}

$("load").onclick = () => $("file").click();
$("file").onchange = async ({ target }) => {
  await load(target.files[0]);
  target.value = "";
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) load(event.dataTransfer.files[0]);
};

$("clusters").hidden = !facts.clusters;
$("clusters").onclick = async () => {
  replaceMask(await unpackScheme(facts.clusters));
  if (state.mask.styles.size < 2) tell("The rows show no cluster structure on this map.");
};
$("wipe").onclick = () => replaceMask({ values: new Float64Array(grid.size), styles: new Map() });
