"""The code bank: each cargo and owner text is coded once, and then only looked up."""

from quayline.bank.lookup import with_codes

__all__ = ["with_codes"]
