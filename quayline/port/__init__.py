"""The joins between domains: other models' forecasts in, chances and their backtests out."""
