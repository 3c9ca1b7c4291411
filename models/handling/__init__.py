"""How long a ship's call takes.

After "An Attention Mechanism Oriented Hybrid CNN-RNN Deep Learning Architecture of Container
Terminal Liner Handling Conditions Prediction". docs/handling.md says where we depart from it.
"""
