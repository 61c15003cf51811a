// Controls for a run's settings, shared by the form and by a run that stopped short.
import { button, field, fill, h, icon } from "./dom.js";

export function slider(label, options, name, min, max) {
  const shown = h("output", options[name]);
  const oninput = (event) => (shown.textContent = options[name] = event.target.valueAsNumber);
  const range = { type: "range", min: Math.min(min, options[name]), max, "aria-label": label, oninput };
  return field([label, shown], h("input.range", { ...range, value: options[name] }));
}

export function budgetFields(options) {
  const limit = (label, name, unit, placeholder) => {
    const oninput = ({ target }) =>
      (options[name] = target.value === "" ? null : target.valueAsNumber * unit);
    const value = options[name] == null ? "" : options[name] / unit;
    return field(
      label,
      h("input.input", { type: "number", min: 0, step: "any", value, placeholder, oninput }),
    );
  };
  return [
    limit("Time limit, minutes", "max_seconds", 60),
    limit("Token limit", "max_tokens", 1),
    limit("Cost limit, $", "max_dollars", 1, "None"),
  ];
}

/** The key goes to the kernel by message and leaves the page at once. */
export function keyField(store) {
  const node = h(".key");
  const send = async () => {
    const key = input.value;
    input.value = "";
    if (key.trim()) await store.act("use_key", { key });
  };
  const input = h("input.input", {
    type: "password",
    autocomplete: "off",
    placeholder: "Anthropic API key",
    "aria-label": "Anthropic API key",
    onchange: send,
  });
  const held = h("span.held", icon("check"), "The key is in memory only, and is never saved.");
  const forget = button("Forget key", () => store.act("use_key", { key: "" }), { kind: "quiet" });
  store.watch(
    (state) => [state.form.key],
    (key) => fill(node, h(".prompt", key === "typed" ? [held, forget] : [input, button("Use key", send)])),
  );
  return node;
}
