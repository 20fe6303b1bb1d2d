"""What surrounds every page: state, links, caches, jobs and the header."""
