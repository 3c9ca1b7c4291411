"""Import dwell time: how long each box will still stay in the yard."""
