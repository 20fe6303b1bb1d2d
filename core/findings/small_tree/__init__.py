"""The search for the opening tree: the best few splits, judged together."""
