"""From a variable's counts to proposed bins, and the evidence for them."""
