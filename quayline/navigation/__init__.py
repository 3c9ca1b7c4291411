"""The steps from a site's minute tracks to its port calls, emissions and vessel states."""
