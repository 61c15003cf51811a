// The panel: its frame, its screens and tabs, and how it sits in JupyterLab.
import { analysisTab } from "./analysis.js";
import { button, digits, fill, h, icon, notice, prompt, tablist } from "./dom.js";
import { evidenceTab } from "./evidence.js";
import { questionForm, runList } from "./form.js";
import { hypothesesTab } from "./hypotheses.js";
import { reportTab } from "./report.js";
import { isLive, runStatus } from "./status.js";
import { createStore } from "./store.js";

const TABS = {
  hypotheses: ["Hypotheses", hypothesesTab],
  evidence: ["Evidence", evidenceTab],
  analysis: ["Analysis", analysisTab],
  report: ["Report", reportTab],
};

const screenOf = (state) => state.screen ?? (state.run ? "run" : "form");

function masthead(store) {
  const [engine, menu] = [h("span.hint"), h(".actions")];
  const go = (label, screen, glyph) =>
    button(label, () => store.set({ screen, fault: "" }), { kind: "quiet", glyph, key: "go " + glyph });
  store.watch(
    (state) => [screenOf(state), state.run?.engine],
    (screen, name) => {
      fill(engine, screen === "run" && name);
      fill(
        menu,
        store.state.run && screen !== "run" && go("Back to the run", null, "undo"),
        screen !== "runs" && go("Earlier runs", "runs", "clock"),
        screen !== "form" && go("New question", "form", "plus"),
      );
    },
  );
  return h("header.masthead", h("span.brand", icon("logo"), "DeepCritical"), engine, menu);
}

function faults(store) {
  const node = h(".faults", { role: "alert" });
  const dismiss = { kind: "bare", glyph: "cross", "aria-label": "Dismiss" };
  const busy =
    "Waiting for the kernel. If another cell is running, the panel answers when it ends; if the kernel was restarted, run this cell again.";
  store.watch(
    (state) => [state.fault || state.trouble, state.waiting],
    (fault, waiting) => {
      const clear = () => store.set({ fault: "", trouble: "" });
      fill(
        node,
        fault && notice("bad", h(".spread.top", h("p", fault), button("", clear, dismiss))),
        waiting && notice("warn", busy),
      );
      if (store.state.fault) node.scrollIntoView({ block: "nearest" });
    },
  );
  return node;
}

function results(store) {
  const strip = h("div");
  const pages = Object.entries(TABS).map(([name, [label, build]]) => {
    const page = h(".page", { role: "tabpanel", "aria-label": label }, build(store));
    store.watch(
      (state) => [state.tab === name],
      (open) => (page.hidden = !open),
    );
    return page;
  });
  store.watch(
    (state) => [state.tab, { hypotheses: state.hypotheses.length, evidence: state.run?.findings }],
    (current, counts) => {
      const tab = ([name, [label]]) => [
        name,
        [label, counts[name] > 0 && h("span.count", digits(counts[name]))],
      ];
      fill(
        strip,
        tablist("tabs", "Results", Object.entries(TABS).map(tab), current, (name) =>
          store.set({ tab: name }),
        ),
      );
    },
  );
  const ask = (question) => store.act("follow_up", { question });
  const next = h(
    "footer.next",
    prompt("Follow-up question", "Ask a follow-up question that reuses this evidence", "Ask", ask),
  );
  store.watch(
    ({ run }) => [isLive(run), run?.phase === "reviewing"],
    (live, reviewing) => {
      next.hidden = live;
      if (reviewing) store.set({ tab: "hypotheses" });
    },
  );
  return h("div", runStatus(store), strip, pages, next);
}

function followTheme(store, root, signal) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
    const dark = jpThemeLight
      ? jpThemeLight === "false"
      : (vscodeThemeKind?.includes("dark") ?? system.matches);
    root.dataset.theme = dark ? "dark" : "light";
    store.set({ dark });
  };
  const observer = new MutationObserver(apply);
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-vscode-theme-kind"] });
  signal.addEventListener("abort", () => observer.disconnect());
  apply();
}

/** JupyterLab would take the arrows, Enter and plain letters as notebook commands. It keeps the likes of Ctrl+S. */
function keepKeys(root, signal) {
  const claim = ({ ctrlKey, metaKey, key }) =>
    root.toggleAttribute("data-lm-suppress-shortcuts", !(ctrlKey || metaKey) || key.toLowerCase() !== "s");
  window.addEventListener("keydown", claim, { capture: true, signal });
  // It also cancels the input event by which Enter commits a field. Leaving the field commits it too.
  root.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" || !["number", "password"].includes(target.type)) return;
    target.blur();
    target.focus();
  });
}

function render({ model, el }) {
  const store = createStore(model);
  const life = new AbortController();
  const root = h("section.panel", { "aria-label": "DeepCritical" });
  root.classList.add("mathjax_ignore", "tex2jax_ignore");
  followTheme(store, root, life.signal);
  keepKeys(root, life.signal);
  const screens = { form: questionForm(store), runs: runList(store), run: results(store) };
  root.append(masthead(store), faults(store), ...Object.values(screens));
  store.watch(
    (state) => [screenOf(state)],
    (current) => {
      const focused = root.contains(document.activeElement);
      for (const [name, node] of Object.entries(screens))
        Object.assign(node, { hidden: name !== current, tabIndex: -1 });
      // The control that had the focus has just been hidden, and a keyboard user would lose their place.
      if (focused)
        (screens[current].querySelector("textarea") ?? screens[current]).focus({ preventScroll: true });
    },
  );
  el.append(root);
  store.ask("hello");
  return () => life.abort();
}

export default { render };
