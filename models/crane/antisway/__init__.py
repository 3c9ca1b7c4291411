"""A simulated trolley with a swinging load, the controllers that drive it, and their trials."""
