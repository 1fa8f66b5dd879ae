"""The daemon's process. control.start runs it with the folder's path, and hands down the folder's lock."""

import os
import sys

if os.fork():
    os._exit(0)  # the daemon is nobody's child

from shellguard.daemon.server import serve  # after the fork, so that the starter does not wait for it

serve(sys.argv[1])
