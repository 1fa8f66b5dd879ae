"""A repository's refs, commits and stashes. Every question may raise GitUnreadable."""

import os
from collections.abc import Collection, Iterable

from msgspec import Struct
from propcache import cached_property

from shellguard.workspace.git_process import GitProcess, GitUnreadable, Quota, records

# Each starts a process. Past these, the history counts as unreadable.
MOST_HISTORY_QUESTIONS = 64
MOST_COMMITS = 1000  # in one answer

_PATCH = ("--patch", "--unified=0", "--full-index", "--no-renames", "--no-color")
_NO_PROGRAMS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules")


class Commit(Struct, frozen=True):
    id: str
    author: str  # an email address, in lower case
    committer: str
    title: str  # its short id and subject


class Stash(Struct, frozen=True):
    commit: str
    subject: str
    has_untracked: bool


class History:
    def __init__(self, git: GitProcess) -> None:
        self._git = git
        self._questions = Quota(MOST_HISTORY_QUESTIONS)

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """For questions about a revision, of which a line may name any number."""
        if not self._questions.covers((*arguments, stdin)):
            raise GitUnreadable("the line raises too many questions about history")
        return self._git.read(*arguments, stdin=stdin)

    @cached_property
    def _ref_rows(self) -> list[list[str]]:
        listing = self._git.read("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        return [line.split(" ") for line in listing.split("\n") if line]

    @cached_property
    def refs(self) -> dict[str, str]:
        """The id that each ref holds, by the ref's full name."""
        return {name: held for name, held, target in self._ref_rows if not target}

    def default_branch(self, remote: str) -> str | None:
        """None if the remote's HEAD has never been fetched."""
        prefix = f"refs/remotes/{remote}/"
        targets = (target for name, _, target in self._ref_rows if name == f"{prefix}HEAD")
        return next(targets, "").removeprefix(prefix) or None

    @cached_property
    def branch(self) -> str:
        """Empty on a detached HEAD."""
        return self._git.read("branch", "--show-current").strip()

    @cached_property
    def stashes(self) -> list[Stash]:
        if "refs/stash" not in self.refs:
            return []
        rows = self._log("%H%x09%p%x09%s", "--walk-reflogs", "refs/stash")
        return [Stash(commit, subject, len(parents.split()) > 2) for commit, parents, subject in rows]

    def worktrees(self) -> dict[str, str | None]:
        """The root of each linked work tree, with its commit if it is on no branch."""
        blocks = self._git.read("worktree", "list", "--porcelain").strip().split("\n\n")[1:]
        entries = [dict(line.partition(" ")[::2] for line in block.split("\n")) for block in blocks]
        return {entry["worktree"]: entry["HEAD"] if "detached" in entry else None for entry in entries}

    def resolve(self, revision: str) -> str | None:
        """The id of the object that a revision names, if there is one."""
        return next(iter(self.existing([revision])), None)

    def existing(self, names: Iterable[str]) -> list[str]:
        """The ids of those objects that the repository has."""
        stdin = "".join(f"{name}\n" for name in names)
        lines = self.ask("cat-file", "--batch-check=%(objectname)", stdin=stdin).split("\n")
        return [line for line in lines if line and " " not in line]

    def commits(self, tips: Iterable[str], but: Iterable[str] = (), *options: str) -> list[Commit]:
        """Those that `tips` reach and `but` does not, newest first."""
        revisions = [*sorted(tips), *(f"^{revision}" for revision in sorted(but))]
        stdin = "".join(f"{revision}\n" for revision in revisions)
        rows = self._log("%H%x09%ae%x09%ce%x09%h %s", f"-{MOST_COMMITS}", *options, "--stdin", stdin=stdin)
        return [
            Commit(id_, author.lower(), committer.lower(), title) for id_, author, committer, title in rows
        ]

    def reflog(self, *refs: str) -> list[tuple[str, str]]:
        """The commits that the refs have lately been at, each with what took them there."""
        rows = self._log("%H%x09%gs", f"-{MOST_COMMITS}", "--ignore-missing", "--walk-reflogs", *refs)
        return [(commit, action) for commit, action in rows]

    @property
    def user(self) -> str:
        return self._git.config.get("user.email", "").lower()

    def has_changes_of(self, target: str, tip: str) -> bool:
        """Whether the target has all that the tip adds, as after a squash merge or a rebase merge."""
        span = f"{target}...{tip}"
        if not self.commits([span], (), "--cherry-pick", "--right-only"):
            return True
        files = records(self.ask("diff", "-z", "--name-only", "--no-renames", "--no-relative", span, "--"))
        if not files:
            return False
        diff = self.ask("diff", *_PATCH, *_NO_PROGRAMS, span, "--")
        log = ("--literal-pathspecs", "log", "--format=commit %H", f"-{MOST_COMMITS}", "--no-follow")
        patches = self.ask(*log, *_PATCH, *_NO_PROGRAMS, f"{tip}..{target}", "--", *files)
        own, *others = self.ask("patch-id", "--stable", stdin=diff + patches).split()[::2] or [""]
        return own in others

    def has_unpushed(self) -> bool:
        """Whether it holds a stash or a commit that no remote has."""
        remotes = [f"--remotes={name}" for name in self._existing_remotes]
        if self.stashes or self.commits((), (), "--branches", "--not", *remotes, "--not"):
            return True
        # A clone may come with tags, or start at a commit, that no remote branch reaches.
        loose = self.commits((), (), "--all", "--not", *remotes, "--not")
        fetched = ("clone:", "checkout:", "reset:")
        made_here = {commit for commit, how in self.reflog("HEAD") if not how.startswith(fetched)}
        return any(commit.id in made_here or commit.committer == self.user for commit in loose)

    @property
    def _existing_remotes(self) -> Collection[str]:
        """A remote that was a folder on this machine may be gone."""
        names = {name.split("/")[2] for name in self.refs if name.startswith("refs/remotes/")}
        urls = {
            name: self._git.config.get(f"remote.{name}.url", "").removeprefix("file://") for name in names
        }
        return sorted(name for name, url in urls.items() if not url.startswith("/") or os.path.exists(url))

    def _log(self, layout: str, *arguments: str, stdin: str = "") -> list[list[str]]:
        lines = self.ask("rev-list", f"--format=%x09{layout}", *arguments, "--", stdin=stdin).split("\n")
        return [line[1:].split("\t", layout.count("%x09")) for line in lines if line.startswith("\t")]
