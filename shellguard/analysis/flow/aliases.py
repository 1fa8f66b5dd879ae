"""Alias expansion, done on the tree."""

from collections.abc import Callable

from msgspec.structs import replace

from shellguard.analysis.context.processes import parse
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State, merge_results
from shellguard.syntax import tree
from shellguard.syntax.build import plain_text


def with_alias(
    node: tree.Simple, plain: Callable[[tree.Simple, State, Scope], Result], state: State, scope: Scope
) -> Result:
    name = plain_text(node.words[0]) if node.words else None
    if name is None or name in scope.expanding:
        return plain(node, state, scope)
    live = scope.trace.inheritance.alias(name) if scope.in_calling_shell else None
    texts = [text for text in (live, state.aliases.get(name)) if text is not None]
    if not texts:
        return plain(node, state, scope)
    inner = replace(scope.inside(f"alias {name}"), expanding=scope.expanding | {name}, source_is_fixed=True)
    results = [scope.trace.run(_expanded(text, node, inner), state, inner) for text in texts]
    # An alias that the line itself defines may not be in force yet.
    return merge_results([*results, plain(node, state, scope)] if live is None else results)


def _expanded(text: str, use: tree.Simple, scope: Scope) -> tree.Node:
    words, alias = use.words[1:], scope.trace.inheritance.alias
    # After an alias that ends in a blank, as `sudo ` does, the next word may be one too.
    while text.endswith(" ") and words and (following := alias(plain_text(words[0]) or "")):
        text, words = text + following, words[1:]
    parsed = parse(text, scope.dialect)
    scope.trace.problem = scope.trace.problem or parsed.problem
    return _followed_by(parsed.tree, replace(use, words=words))


def _followed_by(node: tree.Node, rest: tree.Simple) -> tree.Node:
    match node:
        case tree.Simple(assignments, words, redirects):
            together = (rest.assignments + assignments, words + rest.words, redirects + rest.redirects)
            return tree.Simple(*together, rest.source, rest.line)
        case tree.Sequence((*first, last)):
            return tree.Sequence((*first, _followed_by(last, rest)))
        case tree.Pipeline((*first, last)):
            return tree.Pipeline((*first, _followed_by(last, rest)))
        case tree.AndOr(head, (*links, (operator, last))):
            return tree.AndOr(head, (*links, (operator, _followed_by(last, rest))))
    return tree.Sequence((node, rest))
