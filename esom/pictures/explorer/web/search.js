// Finding rows, and the "Selected only" box that narrows both the table and the search.

import { reveal } from "./camera.js";
import { classifier } from "./classes.js";
import { $ } from "./dom.js";
import * as rows from "./rows.js";
import { ofRows, select, selected } from "./selection.js";
import { KINDS, nameOf, on, set, state } from "./state.js";

let own = null;

/** A selection that is made in the table leaves the table's rows as they are. */
export function selectHere(...how) {
  select(...how);
  own = state.selection;
}

/** Rows that have this very name, key or class; failing those, rows with a name that holds it. */
function find(wanted) {
  const fields = rows.data.nameTitles.map((_, i) => (i ? (row) => rows.given(row, i) : nameOf));
  for (const kind of KINDS) {
    const [classOf, { styles }] = [classifier(kind), state[kind]];
    const has = (row) => kind === "mask" || !rows.isNew(row);
    fields.push((row) => (has(row) && styles.get(classOf(row))?.name) || "");
  }
  const having = (fits) => (row) => fields.some((field) => fits(field(row).toLowerCase()));
  const isNamed = having((text) => text.trim() === wanted);
  const isKey = (row) => rows.noun === "row" && String(rows.key(row)) === wanted;
  const exact = rows.all.filter((row) => isKey(row) || isNamed(row));
  return exact.length ? exact : rows.all.filter(having((text) => text.includes(wanted)));
}

function search() {
  const wanted = $("search").value.trim().toLowerCase();
  const found = wanted ? find(wanted) : null;
  const matches = found && state.shortlist ? found.filter((row) => state.shortlist[row]) : found;
  set({ matches });
  const unlisted = found ? found.length - matches.length : 0;
  $("search-all").hidden = !unlisted;
  $("search-all").textContent = `${unlisted} more among all ${rows.noun}s`;
}

export function clearSearch() {
  $("search").value = "";
  search();
}

$("search").oninput = search;
$("search").onkeydown = (event) => {
  if (event.key === "Enter" && state.matches?.length) {
    selectHere(ofRows(state.matches), event.shiftKey ? "add" : "replace");
    reveal(rows.dotsOf(state.matches[0], state.scene.neurons)[0]);
  } else if (event.key === "Escape") clearSearch();
  else return;
  event.preventDefault();
  $("search").blur();
};
$("search-all").onclick = () => set({ shortlist: null });
$("only-selected").onchange = ({ target }) =>
  set({ shortlist: target.checked ? state.selection.rows : null });

// The table follows what is selected elsewhere.
on("selection", () => {
  const isEmpty = !selected().rows.length;
  $("only-selected").disabled = isEmpty;
  if (isEmpty) set({ shortlist: null });
  else if (state.selection !== own) {
    set({ shortlist: state.selection.rows });
    clearSearch();
  }
});
on("shortlist", () => {
  $("only-selected").checked = !!state.shortlist;
  search();
});
