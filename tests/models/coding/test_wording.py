import pytest

from models.coding.wording import emptiness, gist, key_of, title_gist, written_code


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("cargo", "1X40'HC S.T.C. 1,200 CARTONS OF FROZEN SQUID", "frozen squid"),
        ("cargo", "Frozen squid P.O. No: A-4471 FREIGHT PREPAID", "frozen squid"),
        ("cargo", "SHIPPER'S LOAD, STOW & COUNT: CAFÉ HS CODE: 0901.11", "cafe"),
        ("cargo", "500 PAPER BAGS", "500 paper bags"),
        ("cargo", "냉동 오징어", "냉동 오징어"),
        ("owner", "HANIL STEEL CO.,LTD. TEL: 051-123-4567", "hanil steel"),
        ("owner", "㈜대한제당", "대한제당"),
        ("owner", "Frutas del Sur S.A.", "frutas del sur"),
    ],
)
def test_counts_clauses_and_legal_forms_say_nothing_of_the_trade(kind, text, words):
    assert gist(key_of(text), kind) == words


def test_a_title_is_not_about_what_it_excludes():
    assert title_gist("Gloves; of wool (other than cotton), not knitted") == "gloves wool"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("LAPTOPS HS CODE: 8471.30", "8471.30"),
        ("LAPTOPS H.S.NO.8471300000", "847130"),
        ("LAPTOPS HS 8471", "8471"),
        ("LAPTOPS 8471.30.0100", "8471.30"),
        ("LAPTOPS 8471.30 KGS", None),
        ("LAPTOPS PO 847130", None),
        ("SHIPPED 2009.11.05", None),
        ("BEER HS CODE 2203 20 PALLETS", "2203"),
        ("DRILL MODEL HS-6200", None),
    ],
)
def test_a_number_is_a_code_only_where_the_text_says_so(text, code):
    assert written_code(key_of(text)) == code


@pytest.mark.parametrize(
    ("kind", "text", "flaw"),
    [
        ("cargo", "???", "empty"),
        ("cargo", "12 PKGS AS PER INVOICE", "empty"),
        ("cargo", "General Cargo", "vague"),
        ("cargo", "SPARE PARTS", "vague"),
        ("cargo", "AUTO SPARE PARTS", None),
        ("cargo", "쌀", None),
        ("owner", "TO THE ORDER OF WOORI BANK", "to_order"),
        ("owner", "SAME AS CONSIGNEE", "vague"),
        ("owner", "General Foods", None),
        ("owner", "H&M", None),
    ],
)
def test_some_texts_name_nothing(kind, text, flaw):
    key = key_of(text)

    assert emptiness(key, gist(key, kind), kind) == flaw
