// Asking a question, and choosing an earlier run.
import { button, capital, empty, fill, fold, h } from "./dom.js";
import { filePicker } from "./files.js";
import { budgetFields, choice, keyField, slider } from "./options.js";

const ENGINES = [
  ["auto", "Automatic"],
  ["claude", "Claude"],
  ["local", "Local"],
];
const MODES = [
  ["auto", "Automatic"],
  ["iterative", "Iterative: one loop"],
  ["deep", "Deep: split the question"],
];

export function questionForm(store) {
  const { form } = store.state;
  const options = { ...form.options };
  const sources = new Set(form.chosen);
  const review = h("input", { type: "checkbox" });
  const begin = () =>
    store.act("start", { question: question.value, sources: [...sources], review: review.checked, options });
  const start = button("Start", begin, { kind: "primary", glyph: "play" });
  const question = h("textarea.question", {
    rows: 2,
    "aria-label": "Question",
    placeholder: "Ask a research question, or state a claim to test",
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      start.click();
    },
  });

  const toggles = h(".chips", { role: "group", "aria-label": "Sources" });
  const toggle = ([name, label]) => {
    const onchange = (event) => (event.target.checked ? sources.add(name) : sources.delete(name));
    return h("label.toggle", h("input", { type: "checkbox", checked: sources.has(name), onchange }), label);
  };
  const drawSources = () => fill(toggles, form.sources.map(toggle));
  const example = (text) => {
    const choose = () => {
      question.value = text;
      sources.clear();
      sources.add("sample");
      drawSources();
      question.focus();
    };
    return button(text, choose, { kind: "chip" });
  };
  drawSources();

  const row = (label, ...content) => h(".row", h("span.label", label), h(".stack", content));
  return h(
    "section.form",
    h(".ask", question, h(".spread", h("label.check", review, "Let me review the hypotheses first"), start)),
    row("Examples", h(".chips", form.examples.map(example))),
    row("Sources", toggles),
    row(
      "Your files",
      h(
        ".pair",
        filePicker(store, "library", "Library", "Reference exports, PDFs, extraction sheets"),
        filePicker(store, "data", "Data", "Your own tables, to analyse beside the papers"),
      ),
    ),
    row(
      "Effort",
      h(".pair", slider("Max hypotheses", options, "max_hypotheses", 1, 10), slider("Max rounds", options, "max_rounds", 5, 20)),
    ),
    row(
      "Engine",
      engineNote(store),
      fold(
        "options",
        "Engine, mode and budget",
        h(".pair", choice("Engine", options, "engine", ENGINES), choice("Mode", options, "mode", MODES)),
        h(".fields", budgetFields(options)),
      ),
    ),
  );
}

function engineNote(store) {
  const words = h("p.muted");
  const key = keyField(store);
  const local = [
    h("strong", "No key is set, so the local engine will run. "),
    "It searches, quotes, reads plainly printed results and pools them on this computer, at no cost. ",
    "It misreads more papers than Claude, frames only simple questions well, and writes no code or prose of its own.",
  ];
  store.watch(
    (state) => [state.form.key, state.form.model],
    (held, model) => {
      fill(words, held ? [h("strong", "Claude is available "), `(${model}). Questions and papers are sent to it.`] : local);
      key.hidden = held === "configured";
    },
  );
  return [words, key];
}

export function runList(store) {
  const node = h("section.runs", { "aria-label": "Earlier runs" });
  const item = ({ folder, question, status, started }) => {
    const open = async () => (await store.act("open", { folder })) && store.set({ screen: null });
    const when = started && new Date(started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const content = [h("span.name", question), h("span.badge", capital(status)), h("span.hint", when)];
    return button(content, open, { kind: "listed", key: folder, title: folder });
  };
  store.watch(
    (state) => [state.screen === "runs"],
    async (shown) => {
      const reply = shown && (await store.act("earlier_runs"));
      if (!reply) return;
      const none = empty("There are no earlier runs in this folder yet.");
      fill(node, h("h3", "Earlier runs"), reply.value.length ? reply.value.map(item) : none);
    },
  );
  return node;
}
