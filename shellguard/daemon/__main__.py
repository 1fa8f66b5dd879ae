"""The daemon's process. control.start runs it with the folder's path, and passes it the folder's lock."""

import gc
import os
import sys

if not os.fork():  # the daemon is nobody's child
    gc.disable()  # until all is loaded
    from shellguard.daemon.server import serve  # after the fork, so that the starter does not wait for it

    serve(sys.argv[1])
