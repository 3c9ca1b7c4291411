"""Each domain's feeds. These modules import nothing heavy: every command loads them."""
