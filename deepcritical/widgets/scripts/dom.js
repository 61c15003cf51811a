// Building blocks. Strings always become text nodes, so nothing from a paper or a model is parsed as HTML.

const ICONS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  cross: "M4 4l8 8M12 4l-8 8",
  query: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2.9-1.2 1.8M8 12.6v.1",
  ring: "M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
  spin: "M8 2.5a5.5 5.5 0 1 1-5.5 5.5",
  play: "M5 3.2v9.6L12.6 8z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  stop: "M4 4h8v8H4z",
  plus: "M8 3v10M3 8h10",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3.2l2 1.3",
  warning: "M8 2.3l6.3 11H1.7zM8 6.5v3M8 11.3v.1",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  upload: "M8 11V3M4.8 6L8 2.8 11.2 6M3 13.5h10",
  link: "M7 3.5H3.5v9h9V9M9.5 2.5h4v4M13.5 2.5l-6 6",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  up: "M8 4l4.5 8h-9z",
  down: "M8 12l4.5-8h-9z",
  logo: "M1 8h3M12 8h3M4 8l4-3 4 3-4 3z",
};

export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.map((name) => `dc-${name}`));
  const isProps = props?.constructor === Object;
  node.append(...nodes(isProps ? children : [props, ...children]));
  for (const [name, value] of Object.entries(isProps ? props : {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "value" || name === "checked") node[name] = value ?? "";
    else if (name.startsWith("aria-")) node.setAttribute(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return node;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");
}

/** Replace a node's children. Focus and open sections are carried over by their `data-key`. */
export function fill(node, ...children) {
  const keyed = (key) => node.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
  const folds = [...node.querySelectorAll("summary[data-key]")].map((s) => [
    s.dataset.key,
    s.parentNode.open,
  ]);
  node.replaceChildren(...nodes(children));
  for (const [key, open] of folds) keyed(key)?.parentNode.toggleAttribute("open", open);
  if (focused) keyed(focused)?.focus({ preventScroll: true });
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `dc-icon dc-icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** A button that shows it is working, and takes no second press, until `action` settles. */
export function button(label, action, { kind = "plain", glyph, key = label, ...props } = {}) {
  const onclick = async () => {
    if (node.ariaBusy === "true") return;
    node.ariaBusy = "true";
    try {
      await action();
    } finally {
      node.ariaBusy = "false";
    }
  };
  const all = { type: "button", "data-key": key, onclick, ...props };
  const node = h(`button.button.${kind}`, all, glyph && icon(glyph), label);
  return node;
}

/** `options` are values, or pairs of value and label. */
export function select(options, value, onchange, props = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, capital(option)]));
  const items = pairs.map(([each, label]) => h("option", { value: each }, label));
  return h("select.input", { ...props, value, onchange: (event) => onchange(event.target.value) }, items);
}

export function field(label, control, hint) {
  return h("label.field", h("span.label", label), control, hint && h("span.hint", hint));
}

export function fold(key, summary, ...children) {
  return h("details.fold", h("summary", { "data-key": key }, summary), h(".folded", children));
}

/** One line of text with a button. The text stays unless `send` succeeds. */
export function prompt(label, placeholder, verb, send) {
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && go.click();
  const input = h("input.input", { "aria-label": label, "data-key": label, placeholder, onkeydown });
  const go = button(verb, async () => {
    if (!input.value.trim()) input.focus();
    else if (await send(input.value)) input.value = "";
  });
  return h(".prompt", input, go);
}

/** Tabs, moved through with the arrow keys. `items` are pairs of id and content. */
export function tablist(kind, label, items, current, choose) {
  const ids = items.map(([id]) => id);
  const onkeydown = (event) => {
    const at = ids.indexOf(current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const next = (to + ids.length) % ids.length;
    event.currentTarget.children[next].focus();
    choose(ids[next]);
  };
  const tab = ([id, content]) => {
    const state = { "aria-selected": id === current, tabindex: id === current ? 0 : -1 };
    const props = { type: "button", role: "tab", "data-key": `${label} ${id}`, onclick: () => choose(id) };
    return h("button", { ...props, ...state }, content);
  };
  return h(`.${kind}`, { role: "tablist", "aria-label": label, onkeydown }, items.map(tab));
}

export function notice(tone, ...children) {
  return h(".notice", { "data-tone": tone }, icon(tone === "good" ? "check" : "warning"), h("div", children));
}

export const empty = (text) => h("p.empty", text);
export const list = (items) =>
  h(
    "ul.list",
    items.map((item) => h("li", item)),
  );
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const digits = (number) => number.toLocaleString("en");
export const count = (number, one, many = `${one}s`) => `${digits(number)} ${number === 1 ? one : many}`;
