"""The format of a program's description, and of the conditions that rules and the allowlist share.

A *selector* picks values from a command: `operands` with a Python index or slice (`operands[0]`,
`operands[1:]`), an option (`--output`: all its values), `key=` (operands such as dd's `of=FILE`),
`after--` (the operands after `--`), `stdin`, or `'text` (that text itself). Several, separated by
spaces, are picked in order.
"""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

Patterns = str | tuple[str, ...]


class Format(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, cache_hash=True):
    """Anything that is read from TOML."""


class Action(StrEnum):
    """What a command does to a path."""

    DELETE = "delete"
    DELETE_TREE = "delete-tree"
    EMPTY = "empty"  # `truncate`, `: > file`, `shred`
    WRITE = "write"  # replaces it with new text
    APPEND = "append"
    EDIT = "edit"
    CREATE = "create"  # `touch`
    MAKE_FOLDER = "make-folder"
    COPY = "copy"  # the source is copied to the path, or into it if it is a folder
    MOVE = "move"
    MIRROR = "mirror"  # a copy that also deletes what the source lacks
    PERMIT = "permit"  # changes its mode or owner
    PERMIT_TREE = "permit-tree"
    READ = "read"  # its content flows to the command's output
    SEND = "send"  # its content goes into a request body or a raw socket
    COPY_OUT = "copy-out"  # its content is copied over ssh


class Condition(Format, frozen=True):
    """Holds when every key that is given holds. Patterns are globs, and `a|b` is either."""

    # The program and its leading words, such as "aws * delete-*|terminate-*"; `**` is any words.
    command: Patterns = ()
    except_command: Patterns = ()
    options: str = ""  # all of these, in any spelling: "-r -f|--yes --method=DELETE"
    without: str = ""  # none of these
    only_options: str | None = None  # no option but these
    # Operands are the words after the described subcommands that are neither options nor their values.
    operand: Patterns = ()  # some operand matches
    without_operand: Patterns = ()
    only_operands: Patterns = ()  # every operand matches
    min_operands: int = 0
    max_operands: int | None = None
    assigns: Patterns = ()  # some NAME=value set for the command on the line matches
    without_assigns: Patterns = ()
    statement: Patterns = ()  # some statement given to it in another language matches: "sql:drop *"
    only_statements: Patterns = ()  # there are some, and all match
    effect: str = ""  # it does one of these Actions to a path ("delete|empty")...
    target: str = ""  # ...of which all these facts hold: "root|system !remote"
    detector: str = ""  # a named check in Python, for what does not fit here


class EffectSpec(Format, frozen=True):
    does: Action
    on: str  # a selector
    source: str = ""  # a selector, for copy, move and mirror
    extract: str = ""  # a regular expression; only values that match count, and group 1 is the path
    default: str = ""  # the path when the selector picks nothing; "-" is standard input or output
    when: Condition | None = None


class Setting(Format, frozen=True):
    """Where a program finds an option's value when the line does not give the option."""

    option: str  # conditions and selectors see it under this one spelling
    variables: str = ""  # names, of which the first that is set counts
    if_empty: str = ""  # what an empty variable stands for
    files: str = ""  # config files in its folder
    file_option: str = ""  # a selector of the file that it reads in their place
    in_parents: bool = False  # it also looks for them in the folders above
    pattern: str = ""  # a regular expression whose group 1 is the value; with none, a file need only exist
    is_path: bool = False  # the value is relative to the config file, and not to the working folder
    is_output: bool = False  # a build folder, which does not count if the config names it and git ignores it


Language = Literal[
    "command", "shell", "python", "javascript", "perl", "ruby", "php", "sql", "redis", "mongo", "awk", "sed"
]


class RunSpec(Format, frozen=True):
    """Something that the program runs. "command" takes the picked values as words; the rest, as text."""

    language: Language = "command"
    code: str = ""  # a selector; several values are joined by spaces for "shell", else by newlines
    file: str = ""  # a selector of files that hold the code
    module: str = ""  # a selector of dotted names, which may be Python files below its folder
    arguments: str = ""  # a selector of the $0, $1, ... that shell code gets
    where: Literal["here", "remote", "container"] = "here"
    assignments: bool = False  # leading NAME=value words set its environment, as with `env`
    mounts: str = ""  # a selector of a container's bind mounts
    workdir: str = ""  # a selector of the folder that it starts in, where that is not here
    # The program does more than run this, so it is still judged itself: `docker run`, `npx`.
    acts_too: bool = False
    when: Condition | None = None


class Flow(Format, frozen=True):
    """What the program prints, where that is not simply made from what it reads."""

    # "input": what it reads, unchanged. "lines": those lines, reordered. "some-lines": a part of them.
    # "summary": nothing of what it reads can be told from it.
    # "settings": values that may be secrets, so they may be shown whole, but not sent or searched for one.
    prints: Literal[
        "download", "secret", "settings", "environment", "summary", "nothing", "input", "lines", "some-lines"
    ]
    begins: str = ""  # what a summary surely holds, for a program that it is fed to: a dump's `DROP TABLE`
    when: Condition | None = None


class Description(Format, frozen=True):
    """A program, or a subcommand such as "git push", which also has its parents' options."""

    also: tuple[str, ...] = ()  # other names, whole: "podman", or "docker container rm" for "docker rm"
    # "-f|--force -o|--output= --color=? --arg==": `|` joins spellings; `=` takes a value, `==` two, and
    # `=?` one that must be attached. An option that is not listed is a flag.
    options: str = ""
    # Options that count only before a subcommand, as git's -C does. Elsewhere they are named ^-C.
    leading_options: str = ""
    # "words": one dash starts a whole name, as in `-auto-approve`. "tar": the first word needs no dash.
    style: Literal["gnu", "words", "tar"] | None = None
    abbreviations: bool | None = None  # a unique prefix names a long option
    unlisted_take_values: bool | None = None  # an unlisted option takes the next word, unless an option
    options_end_at: int | None = None  # the operand, from 1, from which on nothing is an option
    last_options: str = ""  # nothing after one of these is an option: python's -c and -m
    dry_run: str = ""  # options, as in a condition's `without`, that make it change nothing
    dry_run_unless: str = ""  # options with which it acts all the same
    runs_in_dry_run: bool = False  # some of what it runs is run even then
    settings: tuple[Setting, ...] = ()
    chdir: str = ""  # a selector of the folder that it works in
    data: str = ""  # a selector of messages, patterns and written text, which no judge is shown
    sends: str = ""  # a selector of text that goes into a request body, a URL or a raw socket
    effects: tuple[EffectSpec, ...] = ()
    runs: tuple[RunSpec, ...] = ()
    output: tuple[Flow, ...] = ()  # the first that holds
    tasks: Literal["make", "package", "just", "mise"] | None = None  # runs tasks from a project's file
