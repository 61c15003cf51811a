// How the run stands: its controls, agents, budget, plan and log.
import { button, capital, count, fill, fold, h, icon, list, notice, prompt } from "./dom.js";
import { bar } from "./marks.js";
import { budgetFields, keyField, slider } from "./options.js";

const PHASES = {
  running: ["spin", "Running"],
  paused: ["pause", "Paused"],
  reviewing: ["pause", "Waiting for your review"],
  stopping: ["spin", "Stopping"],
  complete: ["check", "Complete"],
  partial: ["stop", "Partial"],
};
const STEP_ICONS = { done: "check", active: "spin", todo: "ring" };
const AGENTS = ["manager", "hypothesis", "search", "analysis", "report"];

export const isLive = (run) => Boolean(run) && !["complete", "partial"].includes(run.phase);

export function runStatus(store) {
  return h("section.status", heading(store), notices(store), progress(store));
}

function heading(store) {
  const [title, phase, controls] = [h("h2.title"), h("span", { role: "status" }), h(".actions")];
  const activity = h("span.activity");
  const show = (name) =>
    fill(phase, h("span.phase", { "data-phase": name }, icon(PHASES[name][0]), PHASES[name][1]));
  const control = (label, glyph, kind, key = "pause") =>
    button(label, () => store.act(label.toLowerCase()), { glyph, kind, key });
  store.watch(
    ({ run }) => [run?.question, run?.phase],
    (question, name) => {
      if (!name) return;
      const halt = () => {
        show("stopping");
        return store.act("stop");
      };
      const stop = button("Stop", halt, { glyph: "stop", key: "stop" });
      const buttons = {
        running: [control("Pause", "pause"), stop],
        paused: [control("Resume", "play", "primary"), stop],
        reviewing: stop,
        partial: control("Resume", "play", "primary", "stop"),
      };
      fill(title, question);
      show(name);
      fill(controls, buttons[name]);
    },
  );
  store.watch(
    ({ run }) => [run?.activity],
    (text) => fill(activity, text),
  );
  return h(".spread.top", h(".heading", title, h(".now", phase, activity)), controls);
}

function notices(store) {
  const [stopped, warned] = [h("div"), h("div")];
  const key = keyField(store);
  store.watch(
    ({ run }) => [run?.phase === "partial" && run.stop_reason, run?.limits],
    (reason, limits) => {
      if (!reason) return fill(stopped);
      const options = { ...limits };
      const change = fold(
        "limits",
        "Change the limits or the key",
        h(".fields", slider("Max rounds", options, "max_rounds", 5, 20), budgetFields(options)),
        key,
        h(
          ".actions",
          button("Go on with these", () => store.act("resume", { options })),
        ),
      );
      fill(
        stopped,
        notice("warn", h("p", reason, " What was found is kept, and Resume goes on from there."), change),
      );
    },
  );
  store.watch(
    ({ run }) => [run?.warnings ?? []],
    ([first, ...others]) => {
      const rest = others.length > 0 && fold("warnings", count(others.length, "more warning"), list(others));
      fill(warned, first && notice("warn", h("p", first), rest));
    },
  );
  return [stopped, warned];
}

function progress(store) {
  const [agents, meters, plan] = [h("ol.agents", { "aria-label": "Agents" }), h(".meters"), h(".plan")];
  const note = prompt("Note to the manager", "Send the manager a note", "Send", (text) =>
    store.act("note", { text }),
  );
  const node = fold(
    "progress",
    "Plan, log and budget",
    agents,
    meters,
    h(".work", plan, h(".stack", log(store), note)),
  );
  node.classList.add("dc-progress");
  const agent = (name, active) =>
    h("li", { "aria-current": active }, icon(active ? "spin" : "ring"), capital(name));
  const meter = ({ label, used, limit, share }) =>
    h(
      ".meter",
      h("span.label", label),
      h("span", h("strong", used), limit && h("span.hint", ` of ${limit}`)),
      bar(share),
    );
  const step = ([text, state]) =>
    h(
      "li",
      { "data-state": state },
      icon(STEP_ICONS[state]),
      h("span", text, h("span.unseen", ` (${state})`)),
    );
  store.watch(
    ({ run }) => [run?.agents ?? [], isLive(run)],
    (active, live) => fill(agents, live && AGENTS.map((name) => agent(name, active.includes(name)))),
  );
  store.watch(
    ({ run }) => [run?.meters ?? []],
    (values) => fill(meters, values.map(meter)),
  );
  store.watch(
    ({ run }) => [run?.checklist ?? [], run?.plan ?? []],
    (steps, words) => {
      fill(
        plan,
        h("ol.checklist", steps.map(step)),
        words.length > 0 && fold("plan", "The manager's plan", list(words)),
      );
      plan.scrollTop = (plan.querySelector('[data-state="active"]')?.offsetTop ?? 0) - plan.clientHeight / 2;
    },
  );
  store.watch(
    ({ run }) => [isLive(run), run?.phase === "reviewing"],
    (live, reviewing) => {
      node.open = live && !reviewing;
      note.hidden = !live;
    },
  );
  return node;
}

function log(store) {
  const node = h(".log", { role: "log", "aria-label": "Log", "aria-live": "off", tabindex: 0 });
  let following = true;
  const follow = () => following && node.scrollTo(0, node.scrollHeight);
  node.onscroll = () => (following = node.scrollHeight - node.scrollTop - node.clientHeight < 24);
  new ResizeObserver(follow).observe(node);
  const line = ({ at, who, text, kind }) => {
    const time = new Date(at).toLocaleTimeString("en-GB");
    return h("p", { "data-kind": kind }, h("time", time), h("b", capital(who)), h("span", text));
  };
  store.watch(
    (state) => [state.log],
    (lines) => {
      fill(node, lines.map(line));
      follow();
    },
  );
  return node;
}
