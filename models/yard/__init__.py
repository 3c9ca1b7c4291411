"""Yard stacking: where to put a box so that fewer are dug out, and how full the yard will be."""
