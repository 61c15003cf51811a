// Verdicts, stances and badges. Each has a word and a shape as well as a colour.
import { capital, h, icon } from "./dom.js";

const VERDICT_ICONS = { supported: "check", refuted: "cross", inconclusive: "query" };
const STANCE_ICONS = { supports: "up", contradicts: "down", neutral: "ring" };
const CERTAINTIES = ["very low", "low", "moderate", "high"];

export function verdictMark(verdict) {
  const words = capital(verdict.outcome) + (verdict.opposite ? ", opposite effect" : "");
  const seal = h("span.seal", icon(VERDICT_ICONS[verdict.outcome]));
  return h("span.verdict", { "data-outcome": verdict.outcome }, seal, words);
}

export function stanceMark(stance, text = capital(stance)) {
  return h("span.stance", { "data-stance": stance }, icon(STANCE_ICONS[stance]), text);
}

export function certaintyMark(certainty) {
  const level = CERTAINTIES.indexOf(certainty);
  const pips = CERTAINTIES.map((_, at) => h("i", { "data-on": at <= level }));
  return h("span.certainty", capital(certainty), h("span.pips", { "aria-hidden": true }, pips));
}

export function badges(row) {
  const alarm = { retracted: "Retracted", withdrawn: "Withdrawn", concern: "Expression of concern" }[
    row.integrity
  ];
  return h(
    "span.badges",
    alarm && h("span.badge", { "data-tone": "bad" }, icon("warning"), alarm),
    row.preprint && h("span.badge", { "data-tone": "warn" }, "Preprint"),
    row.design && row.design !== "unknown" && h("span.badge", capital(row.design)),
    row.edited && h("span.badge", { "data-tone": "accent" }, "Edited"),
  );
}

export const useOf = (row) => (row.use === "context" ? "Not counted" : capital(row.use));

export function bar(share) {
  return h("span.bar", { "aria-hidden": true }, h("i", { style: `width:${Math.min(100, share * 100)}%` }));
}

export function figure(label, value, detail) {
  return h(".figure", h("span.label", label), h("span.value", value), detail && h("span.hint", detail));
}
