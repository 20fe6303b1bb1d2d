"""A forked process inherits its parent's locks and pools, but none of the threads that would serve them."""

import os
from collections.abc import Callable


def renew_after_fork(renew: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):  # Windows cannot fork.
        os.register_at_fork(after_in_child=renew)
