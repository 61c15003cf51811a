import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.nlp import numerals


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0·83 and .83", [0.83, 0.83]),
        ("1,234 or 12 345 or 53\u2008883", [1234, 12345, 53883]),
        ("12/150 (8%)", [12, 150, 8]),
        ("0,83 and 12,5% and 1,25", [0.83, 12.5, 1.25]),
        ("(12,15) and (1.2,3.4)", [12, 15, 1.2, 3.4]),
        ("0.75-0.93, 0.75−0.93, 0.75 – 0.93, 0.75--0.93", [0.75, 0.93] * 4),
        ("−0.5 (−0.9–−0.1)", [-0.5, -0.9, -0.1]),
        ("CI -1.2--0.3", [-1.2, -0.3]),
        ("d = − 0.4; 5%-7%; 12 +/- 3", [-0.4, 5, 7, 12, 3]),
        ("HR 1. 23 (95% CI 0. 9 to 31 · 5)", [1.23, 95, 0.9, 31.5]),
        ("at week 1. 23 women", [1, 23]),
        ("Twelve, twenty-one and One hundred and three", [12, 21, 103]),
        ("two thousand eight hundred sixteen", [2816]),
        ("no deaths, none, No. of", [0, 0]),
        ("COVID-19, CD4 and HbA1c in a 28-day study", [28]),
    ],
)
def test_numbers_are_read_as_journals_print_them(text, values):
    assert [numeral.value for numeral in numerals.find(text)] == values


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.83", 83),
        ("0.83", 0.8),
        ("112", 12),
        ("1,234", 234),
        ("−0.5", 0.5),
        ("0.7-0.9", -0.9),
        ("often", 10),
    ],
)
def test_a_part_of_a_number_is_not_printed(text, value):
    assert not numerals.prints(text, value)


def test_an_ambiguous_space_prints_both_readings():
    assert all(numerals.prints("by day 28 150 had left", value) for value in (28, 150, 28150))


@given(st.integers(-(10**7), 10**7), st.integers(0, 3), st.sampled_from(".·"), st.sampled_from("-−"))
def test_a_printed_number_is_found_at_its_place(digits, decimals, point, minus):
    value = digits / 10**decimals
    printed = f"{value:,.{decimals}f}".replace(".", point).replace("-", minus)
    text = f"It was {printed} in all."
    (found,) = numerals.find(text)
    assert (found.value, text[found.start : found.end], found.decimals) == (value, printed, decimals)


@given(st.text("0123456789.,·-−% ()no\u2009", max_size=60))
def test_numbers_never_overlap(text):
    offsets = [offset for numeral in numerals.find(text) for offset in (numeral.start, numeral.end)]
    assert offsets == sorted(offsets)
