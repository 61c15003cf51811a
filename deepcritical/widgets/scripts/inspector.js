// One finding: its source with the quote highlighted, and the controls that correct it.
import { button, field, fill, fold, h, icon, select } from "./dom.js";
import { badges, stanceMark, useOf, verdictMark } from "./marks.js";

export function inspector(store, tab) {
  const [head, text, edits, outcome] = [
    h(".stack"),
    h(".source", { tabindex: 0 }),
    h(".stack.corrections"),
    h(".outcome"),
  ];
  const node = h("aside.inspector", { "aria-label": "Source" }, head, text, edits, outcome);
  const chosen = (state) => state.tab === tab && state.evidence.rows.find((row) => row.id === state.selected);
  const close = () => {
    node.previousSibling.focus({ preventScroll: true });
    store.set({ selected: null });
  };
  node.onkeydown = (event) => event.key === "Escape" && close();
  text.ariaLabel = "Source text";
  outcome.role = "status";

  let latest = 0;
  let shown = null;
  store.watch(
    (state) => [chosen(state), state.run?.edits],
    async (row) => {
      const turn = ++latest;
      const fresh = row?.id !== shown;
      shown = row?.id;
      node.hidden = !row;
      if (!row) return;
      if (fresh) {
        fill(head, title(row, null, close));
        fill(text, row.quote);
        fill(edits);
      }
      const { value: source, error } = await store.ask("source", {
        hypothesis_id: row.hypothesis,
        row_id: row.id,
      });
      if (turn !== latest) return;
      if (error) return store.set({ fault: error });
      fill(head, title(row, source, close));
      // Replacing a field while it is typed in would store half a number.
      if (!edits.querySelector(":focus[data-typing]"))
        fill(edits, source.judgments && corrections(store, row, source));
      if (!fresh) return;
      fill(
        text,
        source.segments.map(([kind, words]) => (kind ? h(`mark.${kind}`, words) : words)),
      );
      text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - 48;
      if (tab === "analysis") head.scrollIntoView({ block: "nearest" });
    },
  );
  store.watch(
    (state) => [state.hypotheses.find(({ id }) => id === chosen(state)?.hypothesis)],
    (hypothesis) => {
      const verdict = hypothesis?.verdict;
      const effect = verdict?.effect && h("span", `${verdict.effect.estimate} (${verdict.effect.interval})`);
      fill(outcome, verdict && [h("b.id", hypothesis.id), verdictMark(verdict), effect]);
    },
  );
  return node;
}

function title(row, source, close) {
  const away = { href: source?.link, target: "_blank", rel: "noopener noreferrer" };
  return [
    h(
      ".spread.top",
      h("div", h("h3", row.title || row.study), h("p.hint", source?.citation)),
      button("", close, { kind: "bare", glyph: "cross", key: "close", "aria-label": "Close the source" }),
    ),
    h(
      ".actions",
      row.stance && stanceMark(row.stance),
      badges(row),
      source?.link && h("a.link", away, "Open the paper", icon("link")),
    ),
    h("p.muted", h("strong", `${useOf(row)}. `), source?.reason),
  ];
}

function corrections(store, row, source) {
  const edit = (name, value, reason = "") =>
    store.act("edit", { hypothesis_id: row.hypothesis, finding_id: row.id, field: name, value, reason });
  const judgment = ({ name, label, value, choices }) =>
    field(
      label,
      select(choices, value, (chosen) => edit(name, chosen), { "data-key": name }),
    );
  const number = ({ name, label, value, read }) => {
    const onchange = async ({ target }) => {
      target.removeAttribute("data-typing");
      const done =
        target.validity.valid && (await edit(name, target.value === "" ? null : target.valueAsNumber));
      if (!done) target.value = value ?? "";
    };
    const oninput = ({ target }) => target.setAttribute("data-typing", "");
    const input = h("input.input", {
      type: "number",
      step: "any",
      value,
      "data-key": name,
      oninput,
      onchange,
    });
    return field(label, input, value !== read && (read === null ? "Added by you" : `Read as ${read}`));
  };
  const known = ({ value, read }) => value !== null || read !== null;
  const [stance, bias, ...others] = source.judgments.map(judgment);
  const why = h("input.input", { placeholder: "Reason for excluding", "aria-label": "Reason for excluding" });
  const exclude = () => edit("excluded", why.value.trim() || "no reason given", why.value.trim());
  return [
    h("p.hint", source.notes.join(" ")),
    h(".fields", source.numbers.filter(known).map(number)),
    h(".fields", stance, bias),
    fold(
      "more",
      "More corrections",
      h(".fields", others, source.numbers.filter((each) => !known(each)).map(number)),
    ),
    source.excluded
      ? h(
          ".actions",
          button("Include again", () => edit("excluded", null), { glyph: "undo", key: "exclude" }),
        )
      : h(".prompt", why, button("Exclude study", exclude, { key: "exclude" })),
  ];
}
