"""Learning from examples, and measuring what was learnt."""
