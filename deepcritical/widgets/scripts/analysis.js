// The Analysis tab: the verdict, its charts, the user's edits and the code that ran.
import { button, count, empty, fill, fold, h, list, notice, tablist } from "./dom.js";
import { reading } from "./hypotheses.js";
import { inspector } from "./inspector.js";
import { certaintyMark, figure, verdictMark } from "./marks.js";
import { chartCard } from "./plots.js";
import { isLive } from "./status.js";

const SETTLE_MS = 400;

const subjectOf = (state) => state.analyses.find(({ id }) => id === state.subject) ?? state.analyses[0];
const cardOf = (state) => state.hypotheses.find(({ id }) => id === subjectOf(state)?.id);

export function analysisTab(store) {
  const region = (pick, draw) => {
    const node = h(".region");
    store.watch(pick, (...values) => fill(node, draw(...values)));
    return node;
  };
  const part = (name, draw) =>
    region(
      (state) => [subjectOf(state)?.[name], subjectOf(state)?.id],
      (value, id) => value && draw(store, value, id),
    );
  const choose = (subject) => store.set({ subject, selected: null });
  return h(
    ".stack",
    region(
      (state) => [state.analyses.map(({ id, label }) => [id, label]), subjectOf(state)?.id],
      (items, id) => {
        if (!items.length)
          return empty("Each verdict appears here, with its charts and the code that decided it.");
        return items.length > 1 && tablist("segments", "Analysis of", items, id, choose);
      },
    ),
    region((state) => [cardOf(state), subjectOf(state)?.figures], verdictBanner),
    h(
      ".beside",
      chartCard(store, subjectOf),
      inspector(store, "analysis"),
      h(".stack", part("delta", deltaControl), part("edits", editList)),
    ),
    part("notes", noteColumns),
    part("cells", (_, cells, id) => cells.map((cell, at) => codeCell(cell, `${id} ${at}`))),
    region(
      (state) => [cardOf(state), isLive(state.run)],
      (card, live) => card && footer(store, card, live),
    ),
  );
}

function verdictBanner(card, figures) {
  if (!card) return null;
  const { verdict } = card;
  const statement = h("h3.statement", card.statement);
  if (!verdict) return [statement, h("p.muted", "There is no verdict yet.")];
  return h(
    ".banner",
    { "data-outcome": verdict.outcome },
    h(".claim", verdictMark(verdict), statement),
    h("p.reason", verdict.reason),
    h(
      ".figures",
      verdict.effect &&
        figure(
          verdict.effect.name,
          h("span.estimate", verdict.effect.estimate),
          `95% CI ${verdict.effect.interval}`,
        ),
      figures.map((each) => figure(...each)),
      figure("Certainty", certaintyMark(verdict.certainty), "provisional"),
    ),
  );
}

function deltaControl(store, { value, min, max, step, hint }, id) {
  const label = "Smallest effect that matters";
  let settling;
  // Each change is stored as an edit, so a run of arrow presses should make only one.
  const onchange = ({ target }) => {
    clearTimeout(settling);
    const edit = { hypothesis_id: id, field: "delta", value: target.value };
    settling = setTimeout(
      async () => (await store.act("edit", edit)) || (box.value = range.value = value),
      SETTLE_MS,
    );
  };
  const oninput = () => (box.value = range.value);
  const box = h("input.input", {
    type: "number",
    step: "any",
    value,
    "aria-label": label,
    "data-key": "delta",
    onchange,
  });
  const track = { type: "range", min, max, step, "aria-label": `${label}, slider`, "data-key": "slider" };
  const range = h("input.range", { ...track, value, oninput, onchange });
  return h(".delta", h("div", h("strong", `${label} (δ)`), h("p.hint", hint)), range, box);
}

function editList(store, edits) {
  const line = ({ id, text }) => {
    const undo = { kind: "quiet", glyph: "undo", key: id, "aria-label": `Undo: ${text}` };
    return h(
      "li.spread",
      h("span", text),
      button("Undo", () => store.act("undo", { edit_id: id }), undo),
    );
  };
  return (
    edits.length > 0 &&
    h(".edits", h("h4", "Your edits, which the report lists as yours"), h("ul", edits.map(line)))
  );
}

function noteColumns(_, notes) {
  return h(
    ".notes",
    notes.map(([title, items]) => h("div", h("h4", title), list(items))),
  );
}

function codeCell({ title, by, code, outputs, repairs, failure, open, outdated }, key) {
  const output = ({ text, image }) => (image ? h("img", { src: image, alt: text }) : h("pre.output", text));
  const repair = (attempt, at) =>
    fold(
      `${key} ${at}`,
      `Attempt ${at + 1} failed`,
      h("pre.code", attempt.code),
      h("pre.output", attempt.error),
    );
  const repaired =
    repairs.length > 0 && h("span.badge", { "data-tone": "warn" }, count(repairs.length, "repair"));
  const node = fold(
    key,
    [`Code: ${title}`, h("span.badge", by), repaired],
    outdated &&
      notice(
        "warn",
        "This ran before the latest changes. The report and “Copy as a notebook cell” have them.",
      ),
    repairs.map(repair),
    h("pre.code", code),
    outputs.map(output),
    failure && notice("bad", `This cell failed (${failure}). The verdicts do not rest on it.`),
  );
  node.open = Boolean(open);
  return node;
}

function footer(store, card, live) {
  const taken = h(".stack", { role: "status" });
  const take = async () => {
    const reply = await store.act("cell", { hypothesis_id: card.id });
    if (!reply) return;
    const copied = await navigator.clipboard?.writeText(reply.value).then(
      () => true,
      () => false,
    );
    const how = copied
      ? "Copied. Paste it into a new cell and run it."
      : "Copy this into a new cell and run it.";
    fill(taken, notice("good", how), h("pre.code.taken", reply.value));
  };
  const copy = card.verdict && button("Copy as a notebook cell", take, { glyph: "copy" });
  return [h(".spread.foot", reading(store, card, live), copy), taken];
}
