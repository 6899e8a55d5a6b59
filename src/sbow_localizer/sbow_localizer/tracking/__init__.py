"""From matches to hypotheses, and from those to a decision."""
