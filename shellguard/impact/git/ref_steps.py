"""What each git command does to branches and tags."""

import os
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from shellguard.analysis.calls import Call
from shellguard.impact.git.sequence import Step, subcommand
from shellguard.workspace.disk import Disk
from shellguard.workspace.git_history import History

NEW = "new:"  # starts the stand-in for the id of a commit that the line makes
BRANCHES, TAGS, REMOTES = "refs/heads/", "refs/tags/", "refs/remotes/"
_CREATING = ("-b", "-B", "-c", "-C")


class Refs(Struct, frozen=True):
    history: History
    current: str  # the branch; empty on a detached HEAD
    previous: str = ""
    changed: dict[str, frozenset[str]] = {}  # by full name; empty for a ref that the line has deleted

    def tips(self, ref: str) -> frozenset[str]:
        """The commits that a ref keeps reachable. After a merge or a commit on the line, they are several."""
        if ref in self.changed:
            return self.changed[ref]
        held = self.history.resolve(ref) if ref == "HEAD" else self.history.refs.get(ref)
        return frozenset([held] if held else [])

    @property
    def head(self) -> str:
        return BRANCHES + self.current if self.current else "HEAD"

    def named(self, revision: str) -> frozenset[str]:
        """The tips of a branch, tag or remote branch, as a user names it. Empty for any other revision."""
        if revision in ("HEAD", "@"):
            return self.tips(self.head)
        found = (self.tips(prefix + revision) for prefix in (TAGS, BRANCHES, REMOTES))
        return next(filter(None, found), frozenset())

    def kept(self) -> set[str]:
        """The tips of all branches, tags and remote branches."""
        refs = (
            ref for ref in {*self.history.refs, *self.changed} if ref.startswith((BRANCHES, TAGS, REMOTES))
        )
        return {tip for ref in refs for tip in self.tips(ref)}

    def setting(self, refs: Iterable[str], tips: Iterable[str] = ()) -> "Refs":
        return replace(self, changed=self.changed | dict.fromkeys(refs, frozenset(tips)))


class RefSteps:
    """A step that is not sure to have worked keeps no commit, but still deletes."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self.by_subcommand: dict[str, Callable[[Refs, Step], Refs]] = {
            **dict.fromkeys(("checkout", "switch"), self._switch),
            **dict.fromkeys(("branch", "tag"), _create_or_delete),
            "commit": _commit,
            "merge": _merge,
            "push": _push,
        }

    def _switch(self, refs: Refs, step: Step) -> Refs:
        invocation = step.call.invocation
        created = [name for option in _CREATING for name in invocation.options.get(option, ())]
        named = [name for name in invocation.operands[:1] if not self._is_path(step.call, name)]
        if not (step.has_run and created + named) or invocation.dashes_at is not None:
            return refs
        name = (created + named)[0]
        if created:
            refs = refs.setting([BRANCHES + name], refs.named(named[0] if named else "HEAD"))
        return replace(refs, current=refs.previous if name == "-" else name, previous=refs.current)

    def _is_path(self, call: Call, word: str) -> bool:
        return subcommand(call) == "checkout" and self._disk.has_entry(os.path.join(call.cwd, word))


def _create_or_delete(refs: Refs, step: Step) -> Refs:
    options, names = step.call.invocation.options, step.call.invocation.operands
    prefix = TAGS if subcommand(step.call) == "tag" else BRANCHES
    if "-d" in options or "-D" in options:
        return refs.setting((REMOTES if "--remotes" in options else prefix) + name for name in names)
    plain = {"-f", "--force", "-a", "-m", "--message"} if prefix == TAGS else {"-f", "--force"}
    is_plain = plain.issuperset(option for option in options if not option.startswith("^"))
    if not (step.has_run and names and is_plain):
        return refs
    name, start, *_ = *names, "HEAD"
    is_refused = refs.tips(prefix + name) and "-f" not in options
    return refs if is_refused else refs.setting([prefix + name], refs.named(start))


def _commit(refs: Refs, step: Step) -> Refs:
    return refs.setting([refs.head], refs.tips(refs.head) | {f"{NEW}{id(step.call)}"})


def _merge(refs: Refs, step: Step) -> Refs:
    merged = map(refs.named, step.call.invocation.operands if step.has_run else ())
    return refs.setting([refs.head], refs.tips(refs.head).union(*merged))


def _push(refs: Refs, step: Step) -> Refs:
    invocation = step.call.invocation
    if not step.has_run or step.call.inert:
        return refs
    remote, *refspecs = invocation.operands or ("origin",)
    for refspec in refspecs or ["HEAD"]:
        source, colon, branch = refspec.removeprefix("+").partition(":")
        branch = branch if colon else refs.current if source == "HEAD" else source
        tips = () if "--delete" in invocation.options else refs.named(source)
        refs = refs.setting([f"{REMOTES}{remote}/{branch}"], tips)
    return refs
