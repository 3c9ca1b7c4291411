import pandas as pd

from quayline.bank import with_codes
from tests.quayline.bank.texts import boxes, code, coded, example
from tests.support import configure


def test_a_correction_beats_a_declaration_beats_a_quoted_code_beats_a_twin(site, guessed):
    code(
        site,
        example("SQUID HS 030742", "160554"),
        boxes("Squid HS 030742", "030743"),
        boxes("OCTOPUS HS 030751", "030752"),
        "CRAB HS CODE 0306.14",
        "STC 20 CTNS OCTOPUS",
        "OCTOPUS HS 999999",
        "KITES",
    )

    assert coded(site, "code", "source") == {
        "SQUID HS 030742": ("160554", "example"),
        "Squid HS 030742": ("160554", "example"),
        "OCTOPUS HS 030751": ("030752", "declared"),
        "CRAB HS CODE 0306.14": ("030614", "written"),
        "STC 20 CTNS OCTOPUS": ("030752", "similar"),
        "OCTOPUS HS 999999": ("030752", "similar"),
        "KITES": ("950300", "local"),
    }
    assert guessed == ["kites"]


def test_a_text_is_valid_only_if_its_declarations_are_whole_and_mostly_agree(site):
    code(
        site,
        *(boxes("SQUID", "030743", 3), boxes("SQUID", "030742"), boxes("SQUID", None, 50)),
        *(boxes("PUMPS", "841370"), boxes("PUMPS", "640399")),
        boxes("PHONES", "851712"),
        boxes("GENERAL CARGO", "020230"),
        boxes("???", "020230"),
        boxes("10447", "020230"),
    )

    assert coded(site, "code", "validity") == {
        "SQUID": ("030743", "valid"),
        "PUMPS": ("640399", "insufficient"),
        "PHONES": ("8517", "insufficient"),
        "GENERAL CARGO": ("", "insufficient"),
        "???": ("", "invalid"),
        "10447": ("", "invalid"),
    }


def test_a_text_is_coded_once(site, guessed):
    code(site, "KITES")
    idle = code(site, "KITES")
    done = code(site, boxes("KITES", count=2), "20 CTNS KITES", "kites", "MARBLES")

    assert idle.runs == []
    assert guessed == ["kites", "marbles"]
    assert (done.runs[0]["new_boxes"], done.runs[0]["bank_hit_rate"]) == (4, 0.75)


def test_a_new_example_teaches_the_texts_that_were_guessed_until_it_is_withdrawn(site):
    code(site, "ZORBEX FILM GRADE 22")
    untaught = coded(site, "code")
    code(site, "ZORBEX FILM GRADE 22", example("Zorbex film grade 40", "390110"))
    taught = coded(site, "code")
    code(site, "ZORBEX FILM GRADE 22")

    assert untaught["ZORBEX FILM GRADE 22"] != taught["ZORBEX FILM GRADE 22"] == "390110"
    assert coded(site, "code") == untaught


def test_guesses_are_made_again_once_the_declarations_have_grown_much(site, guessed):
    declared = [boxes(f"RESIN R{n}", "390110") for n in range(500)]
    code(site, "KITES")
    code(site, "KITES", *declared[:100])
    assert guessed == ["kites"]

    code(site, "KITES", *declared)
    assert guessed == ["kites", "kites"]


def test_a_guess_does_not_outlive_the_declaration_that_taught_it(site):
    def guess(site, *declared):
        code(site, "ZORBEX 22", *declared)
        return coded(site, "code")["ZORBEX 22"]

    assert guess(site, boxes("ZORBEX 40", "390110")) == "390110"
    corrected = configure(site, "[withdrawn]\ncontainers = [1]")
    assert guess(corrected, boxes("ZORBEX 40", "720110")) == "720110"
    assert guess(corrected, "ZORBEX 40") != "720110"


def test_a_replay_does_not_use_a_guess_that_later_declarations_taught(site):
    code(site, "ZORBEX 22", boxes("ZORBEX 40", "390110"), as_of="2026-03-01")
    assert coded(site, "code")["ZORBEX 22"] == "390110"

    code(site, "ZORBEX 22", as_of="2026-02-01")
    assert coded(site, "code")["ZORBEX 22"] != "390110"


def test_an_example_that_cannot_be_used_is_named_at_every_run(site, guessed):
    uses = example("KITES", "999999"), example("KITES", "950300", kind="goods")

    for done in (code(site, *uses), code(site, *uses)):
        assert "'goods'" in done.warnings[0]
        assert "not in HS 2022, such as '999999' for 'KITES'" in done.warnings[1]
    assert coded(site, "source") == {"KITES": "local"}


def test_another_industry_scheme_codes_the_owners_again(site):
    owner = boxes("HANIL STEEL", kind="owner")
    code(site, owner)
    assert coded(site, "level_1", "code") == {"HANIL STEEL": ("C", "241")}

    code(configure(site, '[coding]\nindustry_scheme = "naics"'), owner)
    assert coded(site, "level_1", "code") == {"HANIL STEEL": ("31-33", "3311")}


def test_texts_that_were_withdrawn_leave(site, guessed):
    code(site, "KITES")
    code(site)

    assert coded(site, "code") == {}


def test_a_box_takes_its_own_code_before_that_of_its_text(site):
    code(site, example("SQUID", "030743"), example("Kim's", "561", kind="owner"))
    rows = pd.DataFrame(
        [
            ("squid", "KIM'S", None),
            ("squid", None, "1605.54"),
            ("squid", None, "0307"),
            ("squid", None, "1605"),
            ("squid", None, "999999"),
            ("never seen", "nor this", None),
            (None, None, "30617"),
        ],
        index=[7] * 7,
        columns=["cargo_text", "owner_text", "hs_code"],
    )

    found = with_codes(site, rows).fillna("")

    assert found[["cargo_level_2", "cargo_level_3", "cargo_validity"]].values.tolist() == [
        ["0307", "030743", "valid"],
        ["1605", "160554", "valid"],
        ["0307", "030743", "valid"],
        ["1605", "", "insufficient"],
        ["0307", "030743", "valid"],
        ["", "", ""],
        ["0306", "030617", "valid"],
    ]
    assert found["owner_level_3"].tolist() == ["561", *[""] * 6]


def test_rows_get_empty_codes_from_a_site_that_has_none(site):
    found = with_codes(site, pd.DataFrame({"cargo_text": ["KITES"], "owner_text": [None]}))

    assert found.iloc[0, 2:].isna().tolist() == [True] * 9
