// The Evidence tab. Only the rows in view exist in the page, so thousands scroll as smoothly as ten.
import { count, digits, empty, fill, fold, h, icon, select } from "./dom.js";
import { inspector } from "./inspector.js";
import { badges, stanceMark, useOf } from "./marks.js";

const ROW_HEIGHT = 56;
const ROWS_IN_VIEW = 9;
const ROWS_SPARE = 6;
const COLUMNS = [
  ["study", "Study", (row) => [h("span.name", { title: row.title }, row.study), badges(row)]],
  ["quote", "Quote", (row) => h("span.clamp", row.quote)],
  ["year", "Year", (row) => row.year],
  ["stance", "Stance", (row) => row.stance && stanceMark(row.stance)],
  ["estimate", "Effect", (row) => row.effect.map((part, at) => h(at ? "span.hint" : "span", part))],
  ["use", "Use", (row) => [useOf(row), h("span.hint", `for ${row.hypothesis}`)]],
];
const SHOWN = {
  "All findings": (row) => row.stance,
  Supporting: (row) => row.stance === "supports",
  Contradicting: (row) => row.stance === "contradicts",
  Neutral: (row) => row.stance === "neutral",
  Pooled: (row) => row.use === "pooled",
  Excluded: (row) => row.use === "excluded",
  "Unread hits": (row) => row.use === "unread" || row.use === "queued",
  "Every hit": () => true,
};
const collator = new Intl.Collator("en", { numeric: true });

function matching(rows, { text, shown, hypothesis }) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const mentions = (row) => {
    const { study, title, quote, design, year, integrity } = row;
    const said = [study, title, quote, design, year, integrity, row.preprint ? "preprint" : ""]
      .join(" ")
      .toLowerCase();
    return words.every((word) => said.includes(word));
  };
  return rows.filter(
    (row) => SHOWN[shown](row) && (!hypothesis || row.hypothesis === hypothesis) && mentions(row),
  );
}

function sorted(rows, { by, sign }) {
  const order = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  const missing = (row) => Number(row[by] == null);
  return by ? [...rows].sort((a, b) => missing(a) - missing(b) || sign * order(a[by], b[by])) : rows;
}

export function evidenceTab(store) {
  const filter = { text: "", shown: "All findings", hypothesis: "", by: null, sign: 1 };
  const [total, hypotheses] = [h("span.hint", { role: "status" }), h("span")];
  const change = (changes) => {
    Object.assign(filter, changes);
    refresh();
    table.node.scrollTop = 0;
  };
  const table = grid(store, filter, (by) => change({ by, sign: filter.by === by ? -filter.sign : 1 }));
  const refresh = () => {
    const rows = sorted(matching(store.state.evidence.rows, filter), filter);
    fill(total, count(rows.length, "row"));
    table.show(rows);
  };
  store.watch(
    (state) => [state.hypotheses.map(({ id }) => id)],
    (ids) => {
      if (!ids.includes(filter.hypothesis)) filter.hypothesis = "";
      const choose = (hypothesis) => change({ hypothesis });
      const menu = select([["", "All hypotheses"], ...ids], filter.hypothesis, choose, {
        "aria-label": "Hypothesis",
      });
      fill(hypotheses, ids.length > 1 && menu);
    },
  );
  store.watch((state) => [state.evidence.rows], refresh);
  const search = h("input.input", {
    type: "search",
    placeholder: "Filter by study, words or design",
    "aria-label": "Filter the evidence",
    oninput: (event) => change({ text: event.target.value }),
  });
  const shown = select(Object.keys(SHOWN), filter.shown, (name) => change({ shown: name }), {
    "aria-label": "Show",
  });
  const toolbar = h(".toolbar", search, shown, hypotheses, total);
  return h(".stack", toolbar, h(".beside.table", table.node, inspector(store, "evidence"), searchLog(store)));
}

function grid(store, filter, sort) {
  const [head, body] = [h(".cells.head", { role: "row" }), h(".rows", { role: "rowgroup" })];
  const node = h(".grid", { role: "grid", "aria-label": "Evidence", tabindex: 0 }, head, body);
  const prefix = `dc-${Math.random().toString(36).slice(2)}`;
  const lines = new Map();
  let rows = [];

  const heading = ([name, label]) => {
    const order = filter.by !== name ? "none" : filter.sign > 0 ? "ascending" : "descending";
    const arrow = order !== "none" && icon(filter.sign > 0 ? "up" : "down");
    const control = h(
      "button",
      { type: "button", "data-key": name, onclick: () => sort(name) },
      label,
      arrow,
    );
    return h(`.cell-${name}`, { role: "columnheader", "aria-sort": order }, control);
  };
  const line = (row, at) => {
    const cells = COLUMNS.map(([name, , draw]) => h(`.cell-${name}`, { role: "gridcell" }, draw(row)));
    const place = { id: `${prefix}-${at}`, style: `top:${at * ROW_HEIGHT}px;height:${ROW_HEIGHT}px` };
    const aria = { role: "row", "aria-rowindex": at + 2, "aria-selected": row.id === store.state.selected };
    return h(
      ".cells",
      { ...place, ...aria, "data-use": row.use, onclick: () => store.set({ selected: row.id }) },
      cells,
    );
  };
  const selected = () => rows.findIndex((row) => row.id === store.state.selected);
  const scroll = () => {
    const top = Math.min(Math.floor(node.scrollTop / ROW_HEIGHT), rows.length - ROWS_IN_VIEW);
    const first = Math.max(0, top - ROWS_SPARE);
    const end = Math.min(rows.length, first + ROWS_IN_VIEW + 2 * ROWS_SPARE);
    for (const [at, old] of lines) {
      if (at >= first && at < end) continue;
      old.remove();
      lines.delete(at);
    }
    for (let at = end - 1; at >= first; at--) {
      if (!lines.has(at)) lines.set(at, body.insertBefore(line(rows[at], at), lines.get(at + 1) ?? null));
    }
  };
  const draw = () => {
    lines.clear();
    body.style.height = rows.length ? `${rows.length * ROW_HEIGHT}px` : "";
    fill(body, !rows.length && empty("No row matches. “Every hit” lists all that the searches returned."));
    node.setAttribute("aria-activedescendant", selected() < 0 ? "" : `${prefix}-${selected()}`);
    scroll();
  };
  const reveal = () => {
    const [top, room] = [selected() * ROW_HEIGHT, node.clientHeight - head.offsetHeight];
    if (top >= 0) node.scrollTop = Math.max(Math.min(node.scrollTop, top), top + ROW_HEIGHT - room);
    draw();
  };
  // The table grows shorter when a source opens under it.
  new ResizeObserver(() => requestAnimationFrame(reveal)).observe(node);
  node.onscroll = scroll;
  node.onkeydown = (event) => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: ROWS_IN_VIEW, PageUp: -ROWS_IN_VIEW };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    if (!step || !rows.length) return;
    event.preventDefault();
    const at = Math.max(0, Math.min(rows.length - 1, selected() + step));
    store.set({ selected: rows[at].id });
  };
  store.watch((state) => [state.selected], reveal);
  const show = (chosen) => {
    rows = chosen;
    node.setAttribute("aria-rowcount", rows.length + 1);
    fill(head, COLUMNS.map(heading));
    draw();
  };
  return { node, show };
}

function searchLog(store) {
  const node = h("div");
  const entry = ({ hypothesis, source, query, retrieved, error }) => {
    const result = error
      ? h("span.failed", icon("warning"), ` Failed: ${error}`)
      : `${digits(retrieved)} retrieved`;
    return [h("dt", `${hypothesis} ${source}`), h("dd", h("code", query), h("p.hint", result))];
  };
  store.watch(
    (state) => [state.evidence.searches],
    (searches) => {
      const failed = searches.filter(({ error }) => error).length;
      const title = count(searches.length, "search", "searches") + (failed ? `, ${failed} failed` : "");
      fill(node, searches.length > 0 && fold("searches", title, h("dl.terms", searches.map(entry))));
    },
  );
  return node;
}
