"""`shellguard rules`."""

import difflib
from collections.abc import Iterator

import click

from shellguard.cli.here import checked_settings, current_project
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.policy import builtin_rules
from shellguard.policy.catalogue import Catalogue, shipped_families
from shellguard.policy.safer import in_general
from shellguard.policy.schema import Rule


@click.command("rules")
@click.option("--markdown", is_flag=True, help="Print the reference of the shipped rules, as in docs/.")
@click.argument("rule_id", metavar="[ID]", required=False)
def rules(rule_id: str | None, markdown: bool) -> None:
    """List the rules with the verdicts that they have here, or show the one named ID."""
    if markdown:
        click.echo("\n".join(reference()))
        return
    catalogue = checked_settings(current_project()).catalogue
    # A config that is made from the list must not name an ask whose verdict is fixed.
    built_in = (builtin_rules.INJECTION,) if rule_id is None else builtin_rules.ALL
    by_id = {rule.id: rule for rule in (*catalogue.rules, *built_in)}
    if rule_id is None:
        width = max(map(len, by_id))
        lines = [
            f"{name:{width}}  {catalogue.verdict(rule):5}  {rule.reason}"
            for name, rule in sorted(by_id.items())
        ]
    elif rule_id in by_id:
        lines = list(_page(by_id[rule_id], catalogue))
    else:
        similar = ", ".join(difflib.get_close_matches(rule_id, by_id))
        advice = f"Similar: {similar}." if similar else "`shellguard rules` lists them."
        raise UserError(f"There is no rule {rule_id!r}. {advice}")
    click.echo("\n".join(map(visible, lines)))


def _page(rule: Rule, catalogue: Catalogue) -> Iterator[str]:
    verdict = catalogue.verdict(rule)
    yield f"{rule.id}: {verdict}" + ("" if verdict is rule.verdict else f" (by default, {rule.verdict})")
    yield rule.reason
    sections = {
        "Safer": (in_general(rule.safer),) if rule.safer else (),
        "Matches": rule.match,
        "Does not match": rule.not_match,
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", f"{title}:", *(f"  {line}" for line in lines))


def reference() -> Iterator[str]:
    yield "# Rule reference"
    yield ""
    yield "Made from `rules/` by `shellguard rules --markdown`. `shellguard rules ID` shows more examples."
    yield "An `allow` rule clears a command, so that it skips the judge."
    families = {family: file.rule for family, file in shipped_families().items()}
    for family, members in (families | {"Built in, with fixed verdicts": builtin_rules.ALL}).items():
        if members:
            yield from ("", f"## {family}", "", "| Id | Verdict | Reason | Example |", "|---|---|---|---|")
        for rule in members:
            example = next((line for line in rule.match if "\n" not in line and "`" not in line), "")
            cells = (f"`{rule.id}`", rule.verdict, rule.reason, example and f"`{example}`")
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
