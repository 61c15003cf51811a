import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import nlp


def split(text):
    return [text[start:end] for start, end in nlp.sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Rates were 3.4% vs. 5.1% (P = .03).", "Nobody died."],
        ["Quill et al. (2020) disagreed, e.g. Table 2.", "So did Marsh et al.", "We did not."],
        ["Growth of E. coli slowed (Fig. 2. Left panel).", "p53 rose.", "mTOR fell."],
        ["It fell in group A.", "The U.S. Army agreed.", "12 men left the U.S.", "They returned."],
        ["It is common.[3]", "Is it harmful?", '"No."', "We gave 5 mg i.v. Zorbamide daily."],
        ["All had CF.", "None had asthma."],
        ["A line that was wrapped in the\nMiddle Ages stays whole.", "So it does."],
    ],
)
def test_prose_splits_at_the_ends_of_sentences(expected):
    assert split(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headings_rows_and_items_stand_alone(newline):
    lines = ["## 3. Results", "Pain fell", "| Arm. One | 4 |", "| Two | 5 |", "- first item", "- second item"]
    assert split(newline.join(lines)) == lines


@given(st.text(alphabet='aB1 .?()\n\r#|"-', max_size=120) | st.text(max_size=60))
def test_sentences_keep_every_character_in_order(text):
    assert all(a[1] <= b[0] for a, b in pairwise(nlp.sentences(text)))
    assert all(piece and piece == piece.strip() for piece in split(text))
    assert "".join("".join(split(text)).split()) == "".join(text.split())


def test_british_and_american_spellings_share_stems():
    british = "randomised tumours haemorrhage oedema ageing centres diarrhoea analysed behavioural foetal"
    american = "Randomized tumor hemorrhage edema aging center diarrhea analyzed behavioral fetal"
    assert nlp.stems(british) == nlp.stems(american)


def test_stems_drop_function_words_and_accents():
    assert nlp.stems("Does IL-6 rise in the hours after Ménière attacks?") == [
        *("il", "6", "rise", "hour", "menier", "attack")
    ]


def test_abbreviations_need_their_letters_in_the_words_before():
    text = "We gave slow-release zorbamide (SRZ) and counted adverse events (AEs) in Norway (XQ) (n = 4)."
    assert nlp.abbreviations(text) == {"SRZ": "slow-release zorbamide", "AE": "adverse events"}


def test_text_functions_load_nothing_heavy():
    code = "import sys; from deepcritical import nlp; nlp.stems('a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "onnxruntime", "huggingface_hub"} & set(loaded.split())
