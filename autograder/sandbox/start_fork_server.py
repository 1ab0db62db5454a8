"""Starts the fork server with the collector off, which must precede its imports.

They make many objects and little garbage, and any that was freed would leave holes in pages that
every fork then fills, and so copies.
"""

import gc

if __name__ == "__main__":
    gc.disable()
    from autograder.sandbox.fork_server import main

    main()
