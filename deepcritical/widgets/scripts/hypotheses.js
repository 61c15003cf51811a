// The Hypotheses tab: a card for each, or the list to review before the search.
import { button, count, digits, empty, fill, fold, h, icon, list } from "./dom.js";
import { bar, certaintyMark, figure, stanceMark, verdictMark } from "./marks.js";
import { isLive } from "./status.js";

const ORIGINS = { question: "From the question", user: "Yours", exploratory: "Drawn from the literature" };
const SIDES = { supports: "for", contradicts: "against", neutral: "neutral" };

export function hypothesesTab(store) {
  const node = h(".stack");
  store.watch(
    (state) => [state.hypotheses, state.run?.phase === "reviewing", isLive(state.run), state.run?.plan],
    (cards, reviewing, live, plan) => {
      if (reviewing) fill(node, reviewForm(store, cards, plan));
      else if (cards.length)
        fill(
          node,
          cards.map((each) => card(store, each, live)),
        );
      else
        fill(
          node,
          empty(live ? "Hypotheses appear here as they are framed." : "This run framed no hypothesis."),
        );
    },
  );
  return node;
}

function card(store, hypothesis, live) {
  const { id, verdict, stances } = hypothesis;
  const pending = h("span.hint", live && icon("spin"), live ? " Being tested" : "Not decided");
  const score = ([label, value]) => h("span.score", label, bar(value), h("b", value.toFixed(2)));
  const tally = Object.entries(stances).map(([stance, number]) =>
    stanceMark(stance, `${digits(number)} ${SIDES[stance]}`),
  );
  const open = () => store.set({ tab: "analysis", subject: id });
  return h(
    "article.card",
    { "data-outcome": verdict?.outcome ?? "pending" },
    h(
      ".spread",
      h("span.hint", h("b.id", id), ORIGINS[hypothesis.origin]),
      verdict ? verdictMark(verdict) : pending,
    ),
    h("h3.statement", hypothesis.statement),
    h("p.muted", verdict ? verdict.reason : hypothesis.rationale),
    verdict &&
      h(
        ".figures",
        verdict.effect &&
          figure(verdict.effect.name, [
            verdict.effect.estimate,
            h("span.hint", ` (${verdict.effect.interval})`),
          ]),
        figure("Provisional certainty", certaintyMark(verdict.certainty)),
        figure("Findings", h("span.tally", tally)),
      ),
    h(".scores", hypothesis.scores.map(score)),
    fold(
      `protocol ${id}`,
      "What would count as an answer",
      terms(hypothesis.protocol),
      list(hypothesis.expected),
    ),
    h(
      ".spread.foot",
      reading(store, hypothesis, live),
      verdict && button("See the analysis", open, { key: `analysis ${id}` }),
    ),
  );
}

const terms = (pairs) =>
  h(
    "dl.terms",
    pairs.map(([term, text]) => [h("dt", term), h("dd", text)]),
  );

/** How much of what the searches found was read, and the way to read more. */
export function reading(store, { id, hits, read, unread, off_topic }, live) {
  const deeper = () => store.act("search_deeper", { hypothesis_id: id });
  return h(
    ".actions",
    hits > 0 &&
      h(
        "span.hint",
        `${count(hits, "hit")}: ${digits(read)} read, ${digits(unread)} unread, ${digits(off_topic)} off topic`,
      ),
    !live && button("Search deeper", deeper, { kind: "quiet", glyph: "search", key: `deeper ${id}` }),
  );
}

function reviewForm(store, cards, plan) {
  const lines = h("ol.review");
  const add = (statement) => {
    const input = h("input.input", { value: statement, "aria-label": "Hypothesis" });
    const drop = () => {
      line.remove();
      more.focus();
    };
    const line = h("li", input, button("Drop", drop, { kind: "quiet", glyph: "cross" }));
    lines.append(line);
    return input;
  };
  const more = button("Add a hypothesis", () => add("").focus(), { glyph: "plus" });
  const approve = () => {
    const statements = [...lines.querySelectorAll("input")]
      .map((input) => input.value.trim())
      .filter(Boolean);
    return store.act("approve", { statements });
  };
  cards.forEach(({ statement }) => add(statement));
  return h(
    ".card",
    h("h3", "Review the plan before the search"),
    list(plan),
    h("p.muted", "Edit, add or drop hypotheses. What would count as an answer to each is then fixed."),
    lines,
    h(".spread", more, button("Approve and search", approve, { kind: "primary", glyph: "play" })),
  );
}
