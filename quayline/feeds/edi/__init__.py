"""EDIFACT, X12 and DCSA files, read into container events.

``tokenizer`` > ``segments`` > ``messages`` > ``edifact`` or ``x12`` > ``events`` > ``reader``.
``dcsa`` joins at ``events``, and ``codes`` says which code means which event.
"""
