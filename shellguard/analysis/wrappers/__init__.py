"""Programs that build the commands they run in a way of their own, which no description can express."""

from collections.abc import Callable

from shellguard.analysis.calls import Call
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.wrappers.batches import run_parallel, run_xargs
from shellguard.analysis.wrappers.finders import run_fd, run_find
from shellguard.analysis.wrappers.git import run_git_alias
from shellguard.analysis.wrappers.patches import run_apply_patch
from shellguard.analysis.wrappers.tmux import run_sent_keys

# Each says whether it has dealt with all that the call prints.
WRAPPERS: dict[str, Callable[[Call, State, Scope], bool]] = {
    "find": run_find,
    "fd": run_fd,
    "xargs": run_xargs,
    "parallel": run_parallel,
    "tmux": run_sent_keys,
    "git": run_git_alias,
    "apply_patch": run_apply_patch,
    "applypatch": run_apply_patch,
}
