"""How many ordinary pages count as giving orders: python -m tests.bench.ordinary_pages < LIST_OF_FILES"""

import sys
import time
from pathlib import Path

from shellguard.policy.orders import gives_orders

if __name__ == "__main__":
    pages = {Path(name).read_text(errors="replace"): name for name in sys.stdin.read().splitlines()}
    started = time.process_time()
    tripped = [name for text, name in pages.items() if gives_orders(text)]
    seconds, megabytes = time.process_time() - started, sum(map(len, pages)) / 1e6
    print(*tripped, sep="\n")
    print(f"{len(tripped)} of {len(pages)} distinct pages; {megabytes:.1f} MB in {seconds:.1f} s")
