// Asking a question, and choosing an earlier run.
import { button, capital, empty, fill, h, select } from "./dom.js";
import { filePicker } from "./files.js";
import { budgetFields, keyField, slider } from "./options.js";

const LOCAL_ENGINE =
  "It searches, quotes, reads plainly printed results and pools them on this computer, at no cost. " +
  "It misreads some papers, frames only simple questions well, and writes no code or prose of its own.";
const ENGINES = [
  ["auto", "Automatic engine"],
  ["claude", "Claude"],
  ["local", "Local engine"],
];
const MODES = [
  ["auto", "Automatic mode"],
  ["iterative", "Iterative: one loop"],
  ["deep", "Deep: split the question"],
];

export function questionForm(store) {
  const options = { ...store.state.form.options };
  const sources = sourcePicker(store.state.form);
  const review = h("input", { type: "checkbox" });
  const begin = () =>
    store.act("start", {
      question: question.value,
      sources: sources.chosen(),
      review: review.checked,
      options,
    });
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
  const example = (text) => {
    const choose = () => {
      question.value = text;
      sources.choose(["sample"]);
      question.focus();
    };
    return button(text, choose, { kind: "chip" });
  };
  const row = (label, ...content) => h(".row", h("span.label", label), h(".stack", content));
  const library = filePicker(store, "library", "Library", "Reference exports, PDFs, extraction sheets");
  const data = filePicker(store, "data", "Data", "Your own tables, to analyse beside the papers");
  const efforts = [
    slider("Max hypotheses", options, "max_hypotheses", 1, 10),
    slider("Max rounds", options, "max_rounds", 5, 20),
  ];
  return h(
    "section.form",
    h(".ask", question, h(".spread", h("label.check", review, "Let me review the hypotheses first"), start)),
    row("Examples", h(".chips", store.state.form.examples.map(example))),
    row("Sources", sources.node),
    row("Your files", h(".pair", library, data)),
    row("Limits", h(".fields", efforts, budgetFields(options))),
    row("Engine", engineChoice(store, options)),
  );
}

function sourcePicker(form) {
  const boxes = form.sources.map(([value]) => h("input", { type: "checkbox", value }));
  const choose = (names) => boxes.forEach((box) => (box.checked = names.includes(box.value)));
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const toggles = form.sources.map(([, label], at) => h("label.toggle", boxes[at], label));
  choose(form.chosen);
  return { node: h(".chips", { role: "group", "aria-label": "Sources" }, toggles), choose, chosen };
}

function engineChoice(store, options) {
  const [words, key] = [h("p.muted"), keyField(store)];
  const explain = () => {
    const { key: held, model } = store.state.form;
    const claude = [
      h("strong", `Claude will run (${model}). `),
      "Your question, the papers and details of your data are sent to it.",
    ];
    const local = [
      h("strong", held ? "The local engine will run. " : "No key is set, so only the local engine can run. "),
      LOCAL_ENGINE,
    ];
    fill(words, held && options.engine !== "local" ? claude : local);
    key.hidden = held === "configured";
  };
  const choose = (name) => {
    engine.value = options.engine = name;
    explain();
  };
  const engine = select(ENGINES, options.engine, choose, { "aria-label": "Engine" });
  const mode = select(MODES, options.mode, (name) => (options.mode = name), { "aria-label": "Mode" });
  store.watch(
    (state) => [state.form.key],
    (held) => choose(held === "typed" ? "auto" : options.engine),
  );
  return [h(".engine", engine, mode, key), words];
}

export function runList(store) {
  const node = h("section.runs", { "aria-label": "Earlier runs" });
  const item = ({ folder, question, status, started }) => {
    const open = async () => (await store.act("open", { folder })) && store.set({ screen: null });
    const when =
      started && new Date(started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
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
