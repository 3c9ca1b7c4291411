"""Questions that cross the domains: ships against berth windows, and boxes against trains."""
