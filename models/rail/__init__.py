"""How late trains run, and how long incidents delay them.

After "Application of Artificial Neuron Network in Analysis of Railway Delays". docs/rail.md says
where we depart from it.
"""
