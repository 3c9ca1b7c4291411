import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.coding.nomenclatures import nomenclature


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("847130", "847130"),
        ("8471.30.0100", "847130"),
        ("HS 8471 30 00", "847130"),
        ("8471.30-0000", "847130"),
        ("847130000", "847130"),
        ("847130, 851713", "847130"),
        # As a spreadsheet hands them back.
        ("30617", "030617"),
        ("306170000", "030617"),
        ("8471.3", "847130"),
        ("847130.0", "847130"),
        ("3", "03"),
        # Mobile phones until 2022.
        ("851712", "8517"),
        ("2203", "220300"),
        ("123456", None),
        ("999999", None),
        ("000000", None),
        ("TOTAL", None),
        ("8.47E+09", None),
    ],
)
def test_a_written_code_keeps_as_much_as_the_tariff_has(written, code):
    assert nomenclature("hs").place(written)[-1:] == ((code,) if code else ())


@pytest.mark.parametrize(
    ("scheme", "written", "levels"),
    [
        ("ksic", "I561", ("I", "56", "561")),
        ("ksic", "26111", ("C", "26", "261")),
        ("ksic", "c", ("C",)),
        ("ksic", "469", ()),
        ("isic", "4690", ("G", "46", "469")),
        ("isic", "0111", ("A", "01", "011")),
        ("naics", "336110", ("31-33", "336", "3361")),
        ("naics", "44-45", ("44-45",)),
    ],
)
def test_an_industry_has_three_levels_in_each_scheme(scheme, written, levels):
    assert nomenclature(scheme).place(written) == levels


@pytest.mark.parametrize("scheme", ["hs", "ksic", "isic", "naics"])
def test_the_glossary_names_only_codes_of_the_third_level(scheme):
    assert {len(levels) for _, levels in nomenclature(scheme).glossary()} == {3}


@given(st.text("0123456789.- HS", max_size=14), st.sampled_from(["hs", "naics"]))
def test_whatever_is_written_only_real_codes_come_out(written, scheme):
    own = nomenclature(scheme)

    assert set(own.place(written)) <= own.titles.keys()
