"""Google's Gemini as a coder, for sites that turn it on."""
