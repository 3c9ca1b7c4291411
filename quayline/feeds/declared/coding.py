"""The site's own labels and corrections for cargo and owner text."""

from quayline.feeds.declaration import UPDATED_AT, Column, Feed

CODE_EXAMPLES = Feed(
    name="code_examples",
    description="The site's own codes for cargo and owner texts: they correct and they teach.",
    columns=(Column("kind"), Column("text"), Column("code"), Column("size"), UPDATED_AT),
    required=(("kind",), ("text",), ("code",)),
    key=lambda examples: examples["kind"].str.lower() + "|" + examples["text"],
)

FEEDS = (CODE_EXAMPLES,)
