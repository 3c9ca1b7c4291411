"""Input and output of the crane controller: its fits, their published tables, and the trials."""
