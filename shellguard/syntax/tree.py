"""The small tree that a text is parsed to."""

from __future__ import annotations

from msgspec import Struct


class Literal(Struct, frozen=True):
    """Decoded text. Braces and wildcards in it are live unless it is quoted or escaped."""

    text: str
    quoted: bool = False


class Tilde(Struct, frozen=True):
    user: str = ""  # also "+" and "-"


class Parameter(Struct, frozen=True):
    """`$name` or `${name[index] operator operands}`.

    The operator is "", one of `- :- = := ? :? + :+ # ## % %% / // /# /% : ^ ^^ , ,,`, "length", "indirect",
    zsh's modifiers ":h" ":t" ":r" ":e" ":a", or "other" for any form that is not modelled; the operands of
    "other" hold whatever it would still expand. With no name, "except" is the glob `!(operand)`.
    """

    name: str
    quoted: bool = False
    operator: str = ""
    operands: tuple[Word, ...] = ()
    index: Word | None = None


class Substitution(Struct, frozen=True):
    """`$( )` or backticks."""

    body: Node
    quoted: bool = False


class ProcessSubstitution(Struct, frozen=True):
    body: Node
    writable: bool = False  # `>( )`; otherwise `<( )` or zsh's `=( )`


class Arithmetic(Struct, frozen=True):
    expression: Word


Part = Literal | Tilde | Parameter | Substitution | ProcessSubstitution | Arithmetic


class Word(Struct, frozen=True):
    parts: tuple[Part, ...]  # neighbouring literals with the same quoting are merged


class Redirect(Struct, frozen=True):
    """The operator is one of `< > >> >| <> <& >& &> &>> <<<`, or `<<` with the document as its target."""

    operator: str
    target: Word
    descriptor: int | None = None


class Assignment(Struct, frozen=True):
    name: str
    value: Word | tuple[Word, ...]  # a tuple is an array
    append: bool = False
    index: Word | None = None


class Simple(Struct, frozen=True):
    """After `export`, `declare`, `typeset`, `local` and `readonly`, a `name=value` word is an Assignment."""

    assignments: tuple[Assignment, ...]
    words: tuple[Word | Assignment, ...]
    redirects: tuple[Redirect, ...]
    source: str  # as typed, without a here-document's body
    line: int  # from 1, in the text that was parsed


class Pipeline(Struct, frozen=True):
    commands: tuple[Node, ...]


class Not(Struct, frozen=True):
    body: Node


class AndOr(Struct, frozen=True):
    first: Node
    rest: tuple[tuple[str, Node], ...]  # each with its `&&` or `||`


class Sequence(Struct, frozen=True):
    """A list or a `{ }` group. One of a single item becomes that item; `time X` is X."""

    items: tuple[Node, ...]


class Background(Struct, frozen=True):
    """`&`, `coproc`, and zsh's `&|` and `&!`."""

    body: Node


class Subshell(Struct, frozen=True):
    body: Node


class Redirected(Struct, frozen=True):
    """A compound command with redirects."""

    body: Node
    redirects: tuple[Redirect, ...]


class If(Struct, frozen=True):
    condition: Node
    then: Node
    otherwise: Node | None = None


class While(Struct, frozen=True):
    """Also `until`, whose condition is a Not, and a C-style `for`, whose condition is a Test."""

    condition: Node
    body: Node


class For(Struct, frozen=True):
    """Also `select`."""

    name: str
    words: tuple[Word, ...] | None  # None: the positional parameters
    body: Node


class Arm(Struct, frozen=True):
    patterns: tuple[Word, ...]
    body: Node
    falls_through: bool = False  # ends in `;&` or `;;&`


class Case(Struct, frozen=True):
    subject: Word
    arms: tuple[Arm, ...]


class Test(Struct, frozen=True):
    """The words of `[[ ]]`, operators included, or the one word of `(( ))`."""

    words: tuple[Word, ...]
    arithmetic: bool = False


class Function(Struct, frozen=True):
    name: str
    body: Node


Node = (
    Simple | Pipeline | Not | AndOr | Sequence | Background | Subshell | Redirected
    | If | While | For | Case | Test | Function
)  # fmt: skip


class Parsed(Struct, frozen=True):
    """With a problem, the tree holds only what could be read."""

    tree: Node
    comments: tuple[str, ...] = ()
    problem: str | None = None  # why it was not read in full, as a sentence for the user
