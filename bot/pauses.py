"""Setting the interpreter up for a process that has to answer promptly."""

import gc
import sys


def keep_pauses_short() -> None:
    """Call it once everything is imported."""
    # A full collection stalls the event loop for as long as it takes to walk every loaded module.
    gc.freeze()
    # The larger threshold that suits a batch command makes each young collection a stall too.
    # A full one still walks every loaded word, so those are made ten times rarer than usual.
    gc.set_threshold(5000, 10, 100)
    # A query passes between threads many times, and beside a busy one waits this long each time.
    sys.setswitchinterval(0.001)
