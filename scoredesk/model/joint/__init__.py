"""The joint card: bins and points found together.

A smooth model is fitted on fine classes of every variable at once. The card is the plain table of
points that comes nearest to it under each variable's limits. So the card's cuts chase no luck in
the rows, and its points are as shrunk as the evidence calls for.
"""
