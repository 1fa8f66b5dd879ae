"""Saves and restores what only git holds. The copies are in the store: nothing is added to a repository."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count

from shellguard.undo import items
from shellguard.undo.capture import Committed
from shellguard.undo.items import Item, Kind
from shellguard.undo.store import Entry, Store
from shellguard.workspace.git_process import GitProcess, GitUnreadable, records
from shellguard.workspace.repository import Repository
from shellguard.workspace.scope import MOST_PATHSPECS

STASH = "refs/stash"
_TIMEOUT_SECONDS = 10
# Before a line runs it is not known how much of a branch it will leave. Afterwards the pack is made exact.
_COMMITS_AHEAD = 100
_BLOB_MODES = ("100644", "100755", "120000")


class Git:
    """Every method may raise GitUnreadable. Paths are absolute."""

    def __init__(self, root: str, environment: Mapping[str, str]) -> None:
        self.root, self.environment = root, environment

    def repository(self) -> Repository:
        return Repository(self.root, self.environment, timeout=_TIMEOUT_SECONDS)

    def run(self, *arguments: str, stdin: str | bytes = "") -> str:
        # A new one each time, since it remembers its answers.
        process = GitProcess(self.root, self.environment, timeout=_TIMEOUT_SECONDS)
        return process.read(*arguments, stdin=os.fsdecode(stdin))

    # Files

    def committed(self, at_or_below: Collection[str]) -> dict[str, Committed]:
        """The files in HEAD; perhaps more than were asked for. None in a repository with no commit."""
        try:
            listing = self.run("ls-tree", "-r", "-l", "-z", "HEAD", "--", *self._pathspecs(at_or_below))
        except GitUnreadable:
            return {}
        found = {}
        for record in records(listing):
            about, _, name = record.partition("\t")
            _, _, blob, size = about.split()
            if size.isdigit():
                found[f"{self.root}/{name}"] = Committed(self.root, bytes.fromhex(blob), int(size))
        return found

    def staged(self, files: Collection[str]) -> dict[str, Item]:
        """What the index has for each, with no content yet."""
        found = {}
        for record in records(self.run("ls-files", "--stage", "-z", "--", *self._pathspecs(files))):
            about, _, name = record.partition("\t")
            mode, blob, stage = about.split()
            path = f"{self.root}/{name}"
            if stage == "0" and mode in _BLOB_MODES and path in files:
                found[path] = Item(path, Kind.STAGED, blob, self.root, mode=int(mode, 8))
        return found

    def with_staged_changes(self) -> set[str]:
        names = self.run("diff", "--cached", "--name-only", "--no-renames", "--diff-filter=d", "-z")
        return {f"{self.root}/{name}" for name in records(names)}

    def sizes(self, blobs: Collection[str]) -> dict[str, int]:
        rows = map(str.split, self.run("cat-file", "--batch-check", stdin=_lines(blobs)).splitlines())
        return {row[0]: int(row[2]) for row in rows if len(row) == 3 and row[1] == "blob"}

    def blobs(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Those that git has."""
        output, at = os.fsencode(self.run("cat-file", "--batch", stdin=_lines(ids))), 0
        while at < len(output):
            start = output.index(b"\n", at) + 1
            blob, *about = output[at:start].decode().split()
            at = start
            if about[0] == "blob":
                at += int(about[1]) + 1
                yield blob, output[start : at - 1]

    def stage(self, item: Item, content: bytes) -> None:
        blob = self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=content).strip()
        self.run("update-index", "--add", "--cacheinfo", f"{item.mode:o}", blob, self._relative(item.path))

    def _relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def _pathspecs(self, named: Collection[str]) -> list[str]:
        if len(named) > MOST_PATHSPECS:
            named = [os.path.commonpath(list(named))]
        return [f":(literal){self._relative(path) or '.'}" for path in named]

    # Commits

    def refs(self, *prefixes: str) -> list[tuple[str, str]]:
        """Names and ids. The stashes come first, the newest first of all."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes)
        refs = dict(line.split(" ") for line in listing.split("\n")[:-1])
        stashes = self.run("rev-list", "--walk-reflogs", STASH).split() if refs.pop(STASH, None) else []
        return [*((STASH, commit) for commit in stashes), *refs.items()]

    def is_reachable(self, commit: str) -> bool:
        """From a ref, or from any work tree's HEAD."""
        try:
            return not self.run("rev-list", "-1", commit, "--not", "--all")
        except GitUnreadable:  # git has pruned it
            return False

    def stashed(self, saved: Collection[Item]) -> list[Item]:
        """Those whose content is in the latest stash: its work tree, its index or its untracked files."""
        names = (f"{STASH}{part}:{self._relative(item.path)}" for item in saved for part in ("", "^2", "^3"))
        blobs = self.sizes([name for name in names if "\n" not in name])
        return [item for item in saved if item.digest.hex() in blobs]

    def pack(self, commit: str, surviving: Iterable[str], most_bytes: int, *, is_exact: bool) -> bytes | None:
        """The objects that the commit has and the surviving commits have not. None if they are too large."""
        revisions = [commit, *(f"^{other}" for other in surviving)]
        if not is_exact:
            beyond = ("rev-list", "--first-parent", f"--skip={_COMMITS_AHEAD}", "-1", "--stdin")
            revisions += (f"^{other}" for other in self.run(*beyond, stdin=_lines(revisions)).split())
        stdin = _lines(revisions)
        with suppress(GitUnreadable):  # git has this option from 2.31 on
            if int(self.run("rev-list", "--objects", "--disk-usage", "--stdin", stdin=stdin)) > most_bytes:
                return None
        return os.fsencode(self.run("pack-objects", "--revs", "--stdout", "--quiet", stdin=stdin))

    def bring_back(self, item: Item, pack: bytes, suffix: str) -> str:
        """Under its old name if that is free, else on a new branch. Returns the name. HEAD never moves."""
        commit, name = item.commit, item.ref
        if pack:
            self.run("unpack-objects", "-q", stdin=pack)
        self.run("rev-list", "--quiet", "--objects", commit, "--not", "--all")  # fails if any is missing
        if name == STASH:
            subject = self.run("log", "-1", "--format=%s", commit).strip()
            self.run("update-ref", "--create-reflog", "-m", subject or suffix, STASH, commit)
            return name
        current = f"refs/heads/{self.run('branch', '--show-current').strip()}"  # it may have no commit yet
        if name.startswith(("refs/heads/", "refs/tags/")) and name != current:
            with suppress(GitUnreadable):
                self.run("update-ref", name, commit, "")
                return name
        branch = f"refs/heads/{short_name(name).replace('/', '-')}-{suffix}"
        self.run("update-ref", branch, f"{commit}^{{commit}}", "")
        return branch


def commit_items(root: str, refs: Sequence[tuple[str, str]], damage: str = "") -> list[Item]:
    """Stashes are given newest first. The `modified` of each is its place from the oldest."""
    places, found = count(), []
    for name, commit in reversed(refs):
        place = next(places) if name == STASH else 0
        found.append(Item(root, Kind.COMMIT, f"{commit} {name}", root, modified=place, damage=damage))
    return found


def short_name(ref: str) -> str:
    return ref.removeprefix("refs/").removeprefix("heads/").removeprefix("tags/")


def save_staged(store: Store, entry: Entry, git: Git, staged: Collection[Item], most_bytes: int) -> list[str]:
    """Returns the paths that are too large."""
    sizes, fitting, too_large = git.sizes({item.name for item in staged}), [], []
    for item in sorted(staged, key=lambda item: sizes.get(item.name, 0)):
        most_bytes -= sizes.get(item.name, 0)
        if most_bytes < 0:
            too_large.append(item.path)
        else:
            fitting.append(item)
    blobs = dict(git.blobs({item.name for item in fitting}))
    digests = {blob: items.digest_of(content) for blob, content in blobs.items()}
    with store.writing():
        store.add_contents({digests[blob]: content for blob, content in blobs.items()})
        read = (item for item in fitting if item.name in blobs)
        store.add_items(entry, (one._replace(digest=digests[one.name], size=sizes[one.name]) for one in read))
    return too_large


def save_commits(
    store: Store, entry: Entry, git: Git, lost: Collection[Item], most_bytes: int, *, is_exact: bool
) -> bool:
    """Whether all were packed. Any other is only named, and lasts until git prunes it."""
    going = {(item.commit, item.ref) for item in lost}
    surviving = {commit for name, commit in git.refs() if is_exact or (commit, name) not in going}
    is_complete = True
    for item in lost:
        try:
            pack = git.pack(item.commit, surviving - {item.commit}, most_bytes, is_exact=is_exact)
        except GitUnreadable:
            pack = None
        with store.writing():
            if pack is None:
                is_complete = False
                store.add_items(entry, [item._replace(digest=b"")])
                continue
            most_bytes -= len(pack)
            packed = item._replace(digest=items.digest_of(pack), size=len(pack))
            store.remove_items(entry, [item])
            store.add_contents({packed.digest: pack})
            store.add_items(entry, [packed])
    return is_complete


def pack_exactly(
    store: Store, entry: Entry, lost: Iterable[Item], environment: Mapping[str, str], most_bytes: int
) -> None:
    """For commits that are no longer reachable, when it is known just which objects went with them."""
    for item in lost:
        if item.kind == Kind.COMMIT:
            git = Git(item.repository, environment)
            with suppress(GitUnreadable):
                save_commits(store, entry, git, [item], most_bytes, is_exact=True)


def by_repository(saved: Iterable[Item]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in saved:
        groups.setdefault(item.repository, []).append(item)
    return groups


def gone_from_git(saved: Iterable[Item], environment: Mapping[str, str]) -> list[Item]:
    """Those of the staged contents and commits that git no longer holds, or cannot be asked about."""
    gone = []
    for root, group in by_repository(saved).items():
        try:
            gone += list(_gone(Git(root, environment), group))
        except GitUnreadable:
            gone += group
    return gone


def _gone(git: Git, saved: list[Item]) -> Iterator[Item]:
    if staged := {item.path: item for item in saved if item.kind == Kind.STAGED}:
        in_index = {path: item.name for path, item in git.staged(staged).items()}
        left = [item for item in staged.values() if in_index.get(item.path) != item.name]
        committed = git.committed([item.path for item in left]) if left else {}
        for item in left:
            is_committed = item.path in committed and committed[item.path].digest.hex() == item.name
            as_file = item._replace(kind=Kind.FILE)
            if not (is_committed or items.is_intact(as_file, items.status_of(item.path))):
                yield item
    if commits := [item for item in saved if item.kind == Kind.COMMIT]:
        tips = {commit for _, commit in git.refs()}
        yield from (item for item in commits if not (item.commit in tips or git.is_reachable(item.commit)))


def _lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)
