"""How many of a repository's latest commits would be stopped for a secret, and how long the scan takes.

python tests/bench/commit_secrets.py REPOSITORY...
"""

import statistics
import subprocess
import sys
import time

from shellguard.impact.git.leaks import PATCH, in_patch

COMMITS = 500

for repository in sys.argv[1:]:
    log = ["git", "-C", repository, "log", f"-{COMMITS}", "--no-merges", "--format=%x00%h", *PATCH]
    patches = (
        subprocess.run(log, capture_output=True, check=True).stdout.decode(errors="replace").split("\n\0")
    )
    stops, times = 0, []
    for patch in patches:
        start = time.process_time()
        leaks = list(in_patch(patch, "/project"))
        times.append((time.process_time() - start) * 1000)
        stops += bool(leaks)
        for leak in leaks[:3]:
            print(f"  {patch.lstrip(chr(0)).split()[0]} {leak.path.removeprefix('/project/')}:{leak.line}")
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"{repository}: {stops} of {len(patches)} stopped; median {median:.2f} ms, p99 {slow:.1f} ms")
