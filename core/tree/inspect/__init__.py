"""Reading a grown tree: its nodes, paths, segments and regions."""
