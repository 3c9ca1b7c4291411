"""Pure computation: frames in, values out."""
