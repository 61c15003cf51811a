// What one view of the panel knows, and its line to the kernel.

const PATIENCE_MS = 3000;
const KERNEL_GONE = "The kernel has ended. Run this cell again, and reopen the run from Earlier runs.";

const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

export function createStore(model) {
  const tabKey = `deepcritical-tab-${model.get("view").id}`;
  const state = {
    ...model.get("view"),
    log: [],
    evidence: { rows: [], searches: [] },
    analyses: [],
    charts: {},
    tab: sessionStorage.getItem(tabKey) ?? "hypotheses",
    screen: null,
    subject: null,
    selected: null,
    fault: "",
    waiting: false,
    dark: false,
  };
  const watchers = [];
  const calls = new Map();
  const caller = Math.random().toString(36).slice(2);
  let sent = 0;
  let patience = null;

  function set(changes) {
    Object.assign(state, changes);
    if (changes.tab) sessionStorage.setItem(tabKey, changes.tab);
    for (const watcher of watchers) watcher();
  }

  /** Call `draw` with the values that `pick` lists, now and whenever one of them changes. */
  function watch(pick, draw) {
    let last = null;
    const watcher = () => {
      const values = pick(state);
      const changed = !last || values.some((value, at) => !same(value, last[at]));
      last = values;
      if (changed) draw(...values);
    };
    watchers.push(watcher);
    watcher();
  }

  /** Resolves to `{ value, buffers }`, or to `{ error }` with a sentence. */
  function ask(command, args = {}, buffers = []) {
    const id = `${caller}-${++sent}`;
    try {
      model.send({ id, command, args }, undefined, buffers);
    } catch {
      return Promise.resolve({ error: KERNEL_GONE });
    }
    // A kernel takes no message while it runs a cell, and the user should know why nothing happens.
    patience ??= setTimeout(() => set({ waiting: true }), PATIENCE_MS);
    return new Promise((resolve) => calls.set(id, resolve));
  }

  /** As `ask`, but a fault is shown in the panel and gives null. */
  async function act(command, args, buffers) {
    set({ fault: "" });
    const reply = await ask(command, args, buffers);
    if (reply.error) set({ fault: reply.error });
    return reply.error ? null : reply;
  }

  model.on("change:view", () => {
    const view = model.get("view");
    const moved = view.run?.folder !== state.run?.folder;
    set({ ...view, ...(moved && { screen: null, tab: "hypotheses", subject: null, selected: null }) });
  });
  model.on("msg:custom", (message, buffers) => {
    if (message.parts) return set(message.parts);
    if (message.received) {
      clearTimeout(patience);
      patience = null;
      return set({ waiting: false });
    }
    calls.get(message.id)?.({ ...message, buffers });
    calls.delete(message.id);
  });
  return { state, set, watch, ask, act };
}
