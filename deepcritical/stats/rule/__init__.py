"""The verdict rule, which docs/verdicts.md describes. `decision.decide` is its one entrance."""
