"""The stock phrases by which authors mark an aim, a result, a direction or a null."""

import re

from deepcritical.reasoning.local.lexicon import is_unwanted
from deepcritical.reasoning.local.reading.terms import coverage


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


AIM = _words(
    r"(?:aim|objective|purpose|goal)s? (?:of|was|were|is|are)|(?:aim(?:ed|s)?|sought|set out) to"
    r"|(?:was|were|is) (?:designed|conducted|undertaken|performed) to|hypothesi[sz]ed"
    r"|(?:investigat|examin|assess|evaluat|determin|test|explor|ask)\w* (?:whether|if)"
    r"|will (?:be|receive|assess|compare|provide|test|evaluate|determine)"
    r"|(?:remains?|is|are) (?:still |largely )?"
    r"(?:unknown|unclear|elusive|controversial|debat\w+|poorly \w+)"
    r"|little is known"
    r"|(?:further|future|more|larger) (?:\w+ )?(?:research|studies|trials|work) (?:is|are|should)"
)
METHOD = _words(
    r"we (?:\w+ly )?(?:investigated|examined|assessed|evaluated|studied|tested|compared|measured|analy[sz]ed"
    r"|conducted|performed|enrolled|recruited|review|discuss)|randomly (?:assigned|allocated|divided)"
    r"|(?:was|were) (?:randomi[sz]ed|measured|assessed|evaluated|"
    r"enrolled|recruited|included|collected|recorded)"
    r"|(?:outcomes?|end ?points?)(?: measures?)? (?:was|were|is|are|included?)"
    r"|(?<!\w )to (?:assess|evaluate|compare|investigate|examine|determine|study)"
)
OWN_RESULT = _words(
    r"we (?:\w+ )?(?:show|demonstrate|report|find|found|identif|observ|conclud|reveal|discover)\w*"
    r"|(?:results|data|findings|study|analys[ie]s) (?:\w+ )?(?:show|suggest|indicat|demonstrat|reveal)\w*"
)
PRIOR_WORK = _words(
    r"previous(?:ly)?|recent(?:ly)?|ha(?:s|ve) been (?:\w+ed|shown)|(?:is|are) (?:known|thought|believed)"
)
EARLIER_FINDING = _words(
    r"(?:previously|recently|earlier) (?:found|show(?:n|ed)|reported|demonstrated|proposed) that"
    r"|it is (?:also |now |well |widely |generally )?(?:considered|thought|believed|known|accepted) that"
    r"|(?:previous|prior|earlier) (?:studies|work|reports) (?:ha(?:s|ve) )?"
    r"(?:show|suggest|found|demonstrat)\w*"
)
PAST = _words(r"was|were|had|did|showed|resulted|led|found")
HEDGE = _words(r"may|might|could|potential(?:ly)?|should")
COMPARISON = _words(r"than|compared|comparison|versus|vs|relative to|between|groups?|placebo|controls?")
NEGATION = _words(r"no|not|neither|nor|never|without|cannot|fail\w*|lack\w*|un(?:related|affected|able)")
NULL = _words(
    r"(?:not|no|non|nor|neither|without)[ -]?(?:\w+ ){0,3}"
    r"(?:significan|differ|effect|associat|chang|benefit)\w*"
    r"|(?:did|does|do|was|were) not|similar(?:ly)?|comparable|equivalent|equal(?:ly)?|same|as \w+ as"
    r"|un(?:changed|affected|altered|related)|insignificant\w*|non-?inferior\w*|NS"
    r"|failed to|neither|trend|tended"
)
SIGNIFICANT = _words(r"significant(?:ly)?")
UP = _words(
    r"increas\w+|higher|highest|greater|greatest|more|longer|larger|elevat\w+|rais\w+|rose|rise|enhanc\w+"
    r"|prolong\w+|augment\w+|promot\w+|up-?regulat\w+|gain\w*|stimulat\w+|induc\w+|activat\w+|caus\w+|delayed"
)
DOWN = _words(
    r"decreas\w+|lower\w*|lowest|less|fewer|shorte\w+|smaller|reduc\w+|declin\w+|fell|drop\w*|attenuat\w+"
    r"|suppress\w*|inhibit(?:s|ed|ion|ing)?|prevent\w*|diminish\w+|down-?regulat\w+|earlier|faster|sooner"
    r"|alleviat\w+|reliev\w+|impair\w*|block\w*|abolish\w*|abrogat\w+|protect\w*"
)
BETTER = _words(r"improv\w+|better|superior|benefi\w+|effective|efficacious|favou?r\w+|ameliorat\w+")
WORSE = _words(r"wors\w+|inferior|poorer|deteriorat\w+")
AGAINST = _words(r"than|compared (?:with|to)|comparison (?:with|to)|relative to|versus|vs|superior to|over")
CONTROL = _words(r"placebo|controls?|sham|usual|standard|conventional|saline|wait\w*|untreated|routine")
WITHIN_GROUP = _words(r"both|all (?:\w+ )?(?:groups|arms)|baseline|pre-?(?:test|treatment|intervention)")
BETWEEN_GROUPS = _words(r"than|between|versus|vs|compar\w+|relative to|favou?r\w*|placebo|controls?|only")
TREATED = _words(r"intervention|experimental|(?:treatment|study|active|test|treated) (?:group|arm)s?")
CORRELATION = _words(r"(?:is|are|was|were) (?:\w+ly )?(?:associated|correlated) with|correlate[sd] with")
NUMBER = re.compile(r"\d")
# Up to the end of the clause. One that opens a sentence has no clear end, and is left alone.
COVARIATES = re.compile(
    r"(?<=.{20})\b(?:(?:adjust|controll|account|match)\w+ for|independent(?:ly)? of|regardless of)\b"
    r"(?:(?!\b(?:was|were|is|are|had|but)\b)[^;)])*(?:[;)]|$)"
)

_TURN = re.compile(
    r",? (?:but|whereas|while|although|though|however|despite|without)\b|;(?![^(]*\))|, and ", re.I
)


def desirability(outcome: str) -> int:
    """1 where more of the outcome is better, -1 where it is worse, 0 where the words do not say."""
    return 1 - is_unwanted(outcome, default=True) - is_unwanted(outcome, default=False)


def clause_about(topic: str, sentence: str) -> str:
    """A sentence often reports one outcome that changed and another that did not."""
    starts = [0, *(turn.start() for turn in _TURN.finditer(sentence))]
    clauses = [sentence[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    best = max(clauses, key=lambda clause: coverage(topic, clause))
    says_something = any(cue.search(best) for cue in (UP, DOWN, NULL, SIGNIFICANT, BETTER, WORSE, NEGATION))
    return best if says_something and coverage(topic, best) else sentence
