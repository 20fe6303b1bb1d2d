"""Finding a node's best split."""
