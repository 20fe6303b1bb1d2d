"""The Decision tree and Pruning pages: the tree in view, its node panel, its editor and its tabs."""
