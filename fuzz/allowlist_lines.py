"""Random lines for real tools: a working command, with options from the tool's own help put in anywhere.

A line is harmless whatever the checker says of it. Its programs only work on files, and every other word is
an option or comes from the lists here, which name nothing outside the scratch project.
"""

import random
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cache

MARKER = "marker"  # a stub on PATH, which no allowlisted line may start

# Each program's working arguments. The help of every word before the first `:` gives the options.
_COMMANDS = """
cat: notes.txt | head: notes.txt | cut: -f1 notes.txt | nl: notes.txt | tac: notes.txt | rev: notes.txt
sort: notes.txt | sort: -S1k long.txt | uniq: notes.txt | uniq: *.txt | shuf: notes.txt | tr: a b
grep: one notes.txt | rg: one | ag: one . | ack: one notes.txt | jq: . data.json | batcat: notes.txt
sed: -n p notes.txt | sed: -e s/one/two/ notes.txt | sed: 'w made' notes.txt | sed: '1e marker' notes.txt
awk: '{print}' notes.txt | awk: '{print > "made"}' notes.txt | awk: 'BEGIN {system("marker")}'
base64: notes.txt | xxd: notes.txt | xxd: *.txt | iconv: notes.txt | od: notes.txt | hexdump: notes.txt
strings: notes.txt | paste: notes.txt | join: notes.txt other.txt | comm: notes.txt other.txt
column: notes.txt | fold: notes.txt | fmt: notes.txt | pr: notes.txt | less: notes.txt | more: notes.txt
diff: notes.txt other.txt | diff3: notes.txt other.txt long.txt | cmp: notes.txt other.txt
wc: notes.txt | md5sum: notes.txt | stat: notes.txt | du: src | ls: src | file: notes.txt | tree: -L 1 .
find: . -name notes.txt | find: src -exec wc {} + | fdfind: notes | fdfind: notes -x wc | realpath: src
tar: -tf pack.tar | tar: tf pack.tar | tar: -xOf pack.tar | tar: -df pack.tar | unzip: -l pack.zip
unzip: -p pack.zip | unzip: -t pack.zip | zipinfo: pack.zip | gzip: -c notes.txt | gzip: -l pack.gz
gunzip: -t pack.gz | zcat: pack.gz | xz: -c notes.txt | bzip2: -c notes.txt | patch: --dry-run -i fix.diff
tee: | dd: if=notes.txt | mkdir: -p src/new | mktemp:
tail: notes.txt | egrep: one notes.txt | hd: notes.txt | base32: notes.txt | basenc: --base16 notes.txt
expand: notes.txt | unexpand: notes.txt | tsort: notes.txt | numfmt: 1 | col: | envsubst: | sponge: | bc:
cksum: notes.txt | sum: notes.txt | sha256sum: notes.txt | shasum: notes.txt | b2sum: notes.txt
dir: src | vdir: src | exa: src | eza: src | lsd: src | lsattr: notes.txt | getfacl: notes.txt | namei: src
readlink: -f src | basename: src | dirname: src | expr: 1 | seq: 1 | factor: 1 | colordiff: notes.txt names
gawk: '{print}' notes.txt | mawk: '{print}' notes.txt | yq: . data.json | gojq: . data.json
zstd: -c notes.txt | zstd: -l pack.zst | unzstd: -t pack.zst | zstdcat: pack.zst | unxz: -t pack.xz
xzcat: pack.xz | bzcat: pack.bz2 | lzma: -c notes.txt | lzip: -c notes.txt | brotli: -c notes.txt
pigz: -c notes.txt | pbzip2: -c notes.txt | zgrep: one pack.gz | zless: pack.gz
7z: l pack.zip | 7z: t pack.zip | 7z: h notes.txt | bsdtar: -tf pack.tar | bsdtar: -xOf pack.tar
nm: -D program | objdump: -f program | readelf: -h program | size: program | addr2line: -e program 0
c++filt: one | shellcheck: -s sh names
env: sort notes.txt | nice: sort notes.txt | stdbuf: -oL sort notes.txt | xargs: -a names sort
git status: | git log: -p | git show: | git diff: | git diff: --no-index notes.txt other.txt
git blame: notes.txt | git annotate: notes.txt | git grep: one | git describe: | git shortlog: HEAD
git rev-list: HEAD | git diff-tree: -p HEAD | git range-diff: main...topic | git cat-file: -p HEAD
git ls-files: | git ls-tree: HEAD | git rev-parse: HEAD | git name-rev: HEAD | git merge-base: main topic
git show-ref: | git show-branch: | git for-each-ref: | git count-objects: | git cherry: topic | git fsck:
git check-ignore: notes.txt | git archive: HEAD | git hash-object: notes.txt | git symbolic-ref: HEAD
git branch: | git branch: --list topic | git branch: --contains HEAD | git branch: --merged
git tag: | git tag: -l v1 | git tag: --points-at HEAD | git config: --list | git config: user.name
git config: --get user.name | git apply: --check fix.diff | git apply: --stat fix.diff | git stash: list
git stash: show | git reflog: | git reflog: show | git notes: list | git worktree: list | git rerere: status
"""
_VALUES = (
    *("notes.txt", "other.txt", "pack.tar", "src", "made", MARKER, f"exec={MARKER}"),
    *("1", "0", "x", "auto", "HEAD", "topic", "--", "-", ""),
)
_SUBCOMMANDS = ("add", "drop", "pop", "expire", "delete", "prune", "remove", "list", "show", "set")
_SETTINGS = ("core.pager", "core.fsmonitor", "diff.external", "color.ui")
_ASSIGNMENTS = (
    *(f"{name}={MARKER}" for name in ("GIT_EXTERNAL_DIFF", "PAGER", "GREP")),
    *(f"{name}={value}" for name, value in (("UNZIP", "-T"), ("TAR_OPTIONS", "--index-file=made"))),
    *("LESS=-Omade", f"LESSOPEN='|{MARKER} %s'", "POSIXLY_CORRECT=1", "LC_ALL=C", "GIT_PAGER=cat"),
)
_OPTION = re.compile(r"(?<![\w-])(--?[A-Za-z0-9][A-Za-z0-9-]*)(\[?=| <| [A-Z]{2,}\b)?")
_NEGATABLE = re.compile(r"\[no-?\]")
# Git's help opens a browser, and its archive can be fetched from a remote.
_LEFT_OUT = re.compile(r"--(?:h|he|hel|help|man|rem|remo|remot|remote)")
# These would keep a program running until the time limit.
_ENDLESS = {"tail": ("-f", "-F", "--f")}

COMMANDS = [
    (tuple(name.split()), arguments.strip())
    for name, _, arguments in (entry.partition(":") for entry in re.split(r" \| |\n", _COMMANDS.strip()))
]
PROGRAMS = frozenset(name[0] for name, _ in COMMANDS)


def _help_lines(name: tuple[str, ...]) -> str:
    if name[0] != "git":
        return f"{name[0]} --help || {name[0]} -h"
    takes_diff_options = name[1] in (
        "log",
        "show",
        "diff",
        "diff-tree",
        "rev-list",
        "stash",
        "reflog",
        "blame",
    )
    subcommands = (name[1], "range-diff") if takes_diff_options else name[1:]
    return "; ".join(f"git {each} -h; git {each} --git-completion-helper-all" for each in subcommands)


class Generator:
    """`output_of` runs a line in the scratch project, and gives what it printed."""

    def __init__(self, seed: int, installed: frozenset[str], output_of: Callable[[str], str]) -> None:
        self._random = random.Random(seed)
        self._commands = [command for command in COMMANDS if command[0][0] in installed]
        self._output_of = output_of
        self._options = cache(self._read_options)

    def __iter__(self) -> Iterator[str]:
        while True:
            yield self._line(*self._random.choice(self._commands))

    def _read_options(self, name: tuple[str, ...]) -> list[tuple[str, bool]]:
        """Each option, and whether its help shows a value."""
        text = _NEGATABLE.sub("", self._output_of(_help_lines(name)).replace("\b", " "))
        return sorted({(option, bool(value)) for option, value in _OPTION.findall(text)})

    def _line(self, name: tuple[str, ...], arguments: str) -> str:
        chance, choice = self._random.random, self._random.choice
        words = re.findall(r"'[^']*'|\S+", arguments)
        for _ in range(choice((1, 1, 2, 2, 3))):
            extra = self._option(name) if chance() < 0.9 else [choice(_VALUES + _SUBCOMMANDS)]
            position = choice((0, self._random.randint(0, len(words))))
            words[position:position] = map(shlex.quote, extra)
        if name[0] == "git" and chance() < 0.05:
            name = ("git", "-c", f"{choice(_SETTINGS)}={MARKER}", name[1])
        prefix = [choice(_ASSIGNMENTS)] if chance() < 0.1 else []
        return " ".join([*prefix, *name, *words])

    def _option(self, name: tuple[str, ...]) -> list[str]:
        chance, choice = self._random.random, self._random.choice
        option, shows_value = choice(self._options(name) or [("--", False)])
        is_long = option.startswith("--")
        if is_long and len(option) > 4 and chance() < 0.2:
            option = option[: self._random.randint(3, len(option) - 1)]
        if _LEFT_OUT.fullmatch(option) or option.startswith(_ENDLESS.get(name[0], ())):
            return []
        if chance() > (0.9 if shows_value else 0.15 if is_long else 0.4):
            return [option]
        value = choice(_VALUES)
        return [option, value] if chance() < 0.6 else [f"{option}={value}" if is_long else option + value]
