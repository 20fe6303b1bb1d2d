"""Growing a tree: the coded table, the loop over nodes, and assembling the result."""
