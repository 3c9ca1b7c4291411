"""Crane control: a rule base fitted to each crane's samples, and anti-sway in a simulation.

After "Container crane controller with the use of a NeuroFuzzy Network" (Ferreira et al., 2017).
"""
