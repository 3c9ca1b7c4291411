"""What every forecast shares: splits, the race, ranges, metrics and the saved model."""
