"""What a shipper's text says, once the words that every bill of lading carries are taken away."""

import html
import re
import unicodedata
from string import ascii_lowercase

# Nobody reads further to learn what the goods are, and no coder does.
MOST_CHARACTERS = 600


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PACKAGES = (
    r"x|pcs?|pieces?|pkgs?|packages?|packs?|pk|ctns?|cartons?|plts?|pallets?|bags?|box(?:es)?|cases?"
    r"|drums?|bales?|rolls?|bundles?|crates?|units?|sets?|pairs?|ea|containers?|hc|hq|gp|dc|rf|ft"
    r"|kgs?|g|lbs?|mts?|tons?|cbm|ml|l|cm|mm|m|oz"
)
_WRITTEN_CODE = re.compile(
    r"\b(?:h\.? ?s\.?[nk]?|hts(?:us)?|ncm|taric|(?:harmoni[sz]ed|tariff|commodity)(?: system)?)"
    # HS-6200 is somebody's drill.
    r"(?!-?\d{4}(?!\.?\d))[ -]?(?:codes?|no|nr|number|코드)?[ .:#=-]{0,6}"
    rf"(\d{{4}}(?:\d{{2}}|[.-]\d{{2}}| \d{{2}}\b(?! ?(?:{_PACKAGES})\b))?)[\d.]*(?![a-z\d])"
    # With no label, only the tariff's way of writing eight or ten digits is safe, and not a date.
    r"|(?<![\w.,])(?!(?:19|20)\d\d\.[01]\d\.[0-3]\d(?![.\d]))"
    r"(\d{4}\.\d{2})\.(?:\d{4}|\d{2}(?:\.\d{2})?)(?![\w.])"
)
_CARGO_CLAUSES = re.compile(
    r"\b(?:s\.?t\.?c\b|said to (?:contain|be|weigh)|shipper'?s? load[a-z,& ]*? count(?:ed)?"
    r"|slac|freight (?:prepaid|collect)|as per (?:proforma |attached )?\w+|fcl|lcl|cy/cy"
    r"|(?:net|gross) (?:weight|wt)|[ng]\.w|made in \w+|(?:temp|temperature) set(?: at)?"
    r"|(?:p\.?o|inv|invoice|order|lot|ref|contract|l/c)[ .]*(?:no|number)?[ .:#]*[a-z/-]*\d[\w/-]*"
    rf"|(?:\d+ ?x ?)?\d[\d.,]{{0,12}}[ ']*(?:{_PACKAGES})(?: of)?)\b"
)
_INITIAL = re.compile(r"(?<=\b[a-z])\.(?=[a-z]\b)")
_OWNER_CLAUSES = re.compile(
    r"\b(?:co|company|corp|corporation|inc|incorporated|ltd|limited|llc|llp|plc|gmbh|pte|pty|pvt"
    r"|sdn|bhd|tbk|jsc|messrs)\b|^(?:pt|cv)\b|(?<= )(?:ag|kg|bv|nv|sa|sas|srl|spa)\W*$"
    r"|\((?:주|유|株)\)|(?:주식|유한)회사|株式会社|有限公司"
    r"|(?<=\S)\W+(?:tel|fax|attn|c/o)\b.*"
)
_LINKS = _word_set("a an and as at by for from in is its of on or the their thereof to with")

# Texts made only of these name nothing, however a coder would like to read them.
_PLACEHOLDERS = _word_set(
    """n na nil none null nan unknown unk tba tbd tbn test dummy x xx xxx xxxx see attached
    attachment list same above below not available applicable no description empty"""
)
_VAGUE = {
    "cargo": _word_set(
        """general cargo goods merchandise fak freight all kinds kind consolidated consolidation
        consol groupage mixed various assorted misc miscellaneous sundry sundries other others items
        item articles products product materials material raw parts part spare spares accessories
        samples sample equipment supplies commodity commodities personal effects gifts gift new used
        dry non hazardous haz dangerous harmless consumer department store stuff shipment cartons
        pallets packages pieces"""
    ),
    "owner": _word_set(
        "order shipper consignee notify party bearer private individual customer mr mrs ms"
    ),
}
_TO_ORDER = re.compile(r"(?:un)?to (?:the )?order\b")

_NOT_THIS = re.compile(
    r"\((?:other than|excluding|except|not)\b[^)]*\)|\bwhether or not \w+"
    r"|\b(?:other than|excluding|except|not(?! elsewhere)|without)\b[^,;]*"
    r"|\bn\.e\.[cs]\.?|\bnot elsewhere (?:specified|classified)(?: or included)?"
    r"|\b(?:in |of )?(?:sub)?(?:headings?|items?|chapters?)(?: no\.?)? [\d.]+"
)


def key_of(text: str) -> str:
    """Return the spelling under which a text is banked: case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def gist(key: str, kind: str) -> str:
    """Return a text's words, without counts, clauses, legal forms and a written code."""
    text = html.unescape(key[:MOST_CHARACTERS])
    if kind == "cargo":
        text = _CARGO_CLAUSES.sub(" ", _WRITTEN_CODE.sub(" ", text))
    else:
        text = _OWNER_CLAUSES.sub(" ", _INITIAL.sub("", text))
    return _words(text)


def title_gist(title: str) -> str:
    """Return a title's words, without what it excludes: "other than cotton" is not about cotton."""
    return _words(_NOT_THIS.sub(" ", title.casefold()))


def _words(text: str) -> str:
    plain = re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text))
    # The vowel signs of Indic scripts, Thai and kana are part of a word, though no letters.
    words = re.findall(r"(?:[^\W_]|[\u0900-\u0e7f\u3099\u309a])+", plain)
    return unicodedata.normalize("NFC", " ".join(word for word in words if word not in _LINKS))


def written_code(key: str) -> str | None:
    """Return the first HS code that a description quotes."""
    found = _WRITTEN_CODE.search(key)
    return found[1] or found[2] if found else None


def emptiness(key: str, words: str, kind: str) -> str | None:
    """Return what is wrong with a text that no coder could code: empty, vague or to_order."""
    named = {word for word in words.split() if not word.isdigit()} - _PLACEHOLDERS
    if kind == "cargo":
        # A lone letter is a size or a grade, though H&M is a name.
        named -= set(ascii_lowercase)
    if kind == "owner" and _TO_ORDER.match(key):
        return "to_order"
    if not named:
        return "empty"
    return "vague" if named <= _VAGUE[kind] else None
