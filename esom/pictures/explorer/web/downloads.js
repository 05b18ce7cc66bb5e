// The Download menu, and the ways to start the regions afresh.

import { replaceMask } from "./classes.js";
import { $, h, tell } from "./dom.js";
import * as files from "./files.js";
import * as grid from "./grid.js";
import { picture } from "./picture.js";
import { added, data, dataCount } from "./rows.js";
import { set, state, unpackScheme } from "./state.js";
import { facts } from "./unpack.js";

export const stem =
  decodeURIComponent(location.pathname.split("/").at(-1)).replace(/(\.esomana)?\.html?$/i, "") ||
  "esom";

const markSafe = (part) => set({ downloaded: { ...state.downloaded, [part]: state[part] } });

/** `keeps` names the edits that the file holds in full. */
async function download(ending, content, keeps) {
  const parts = await content();
  const href = URL.createObjectURL(
    parts instanceof Blob ? parts : new Blob(parts, { type: "application/octet-stream" }),
  );
  h("a", { href, download: stem + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  if (keeps) markSafe(keeps);
}

export const saveRegions = () => download(".regions.json", files.regions, "mask");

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

function menu() {
  const entries = [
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
    item("Picture of this view", ".png", picture),
  ];
  $("downloads").replaceChildren(...entries.flat(2).filter(Boolean));
}

$("downloads").addEventListener("beforetoggle", menu);

async function load(file) {
  try {
    replaceMask(files.readRegions(await file.text()));
    markSafe("mask");
    tell(`Loaded the regions of ${file.name}.`);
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
