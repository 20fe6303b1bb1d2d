"""The one tree: its arrays, split search, growing, routing, pruning and editing."""
