"""`shellguard judge`: choose, test, measure and teach the judge."""

import contextlib
import functools
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NoReturn

import click
import msgspec

from shellguard.cli.here import checked_settings
from shellguard.config.editing import set_value
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.extras import require_extra
from shellguard.judge import routes, taught, thresholds
from shellguard.judge.interface import JudgeConfig, Waiting
from shellguard.judge.quality import calibration, report
from shellguard.judge.quality.evaluator import Evaluator
from shellguard.judge.quality.figures import Answer, figures, roc_curve
from shellguard.judge.quality.labelled import LabelledLine, read_labelled
from shellguard.judge.status import SAMPLE, RouteStatus, route_statuses

_OFF = "The judge is off: an undecided command runs in mode on, and asks in strict and guarded."
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def judge() -> None:
    """Choose, test, measure and teach the judge.

    The judge estimates the risk of a command that neither a rule nor the allowlist speaks for.
    """


@judge.command()
@click.argument("names", metavar="ROUTE[,ROUTE...]", nargs=-1, required=True)
def use(names: tuple[str, ...]) -> None:
    """Set the routes, in failover order.

    The routes are builtin, selene, tev1, nimble, gguf, and those that your config declares.
    Each language model is calibrated on a shipped sample. If one cannot tell risky commands from safe
    ones, nothing changes and the exit status is 1.
    """
    chosen = ",".join(names)
    if not chosen.strip(", "):
        raise UserError("Name a route, or run `shellguard judge off`.")
    config = _config()
    _known(chosen, config)
    statuses = route_statuses(config, {**os.environ, routes.ORDER_VARIABLE: chosen})
    for each in statuses:
        if each.ready and routes.resolve(each.name, config, os.environ).endpoint.kind != "builtin":
            _calibrate(each.name, config)
    _set_order(chosen)


@judge.command()
def off() -> None:
    """Use no judge. The rules and the allowlist stay in force."""
    _set_order(routes.OFF)


@judge.command()
@_json_option
def status(as_json: bool) -> None:
    """Show the routes in force and their state."""
    config = _config()
    statuses = route_statuses(config, os.environ)
    if as_json:
        click.echo(msgspec.json.encode(statuses))
        return
    _show(statuses)
    named = {each.name for each in statuses}
    if unused := [name for name in routes.known_routes(config) if name not in named]:
        click.echo(f"Not in use: {visible(', '.join(unused))}")
    _mention_override()


@judge.command()
@click.option("--live", is_flag=True, help="Put one real question to each route, loading its model.")
def check(live: bool) -> None:
    """Test the routes in force. Exits 1 if one cannot answer."""
    statuses = route_statuses(_config(), os.environ, live=live, waiting=_progress_printer())
    _show(statuses)
    if not all(each.ready for each in statuses):
        sys.exit(1)


@judge.command("eval")
@click.argument("file", type=click.File("rb"))
@click.option("--route", "chosen", multiple=True, help="A route to measure. By default, those in force.")
@click.option(
    "--plot",
    "picture",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the ROC and calibration curves into this .png, .svg or .pdf file.",
)
@_json_option
def evaluate(file: IO[bytes], chosen: tuple[str, ...], picture: Path | None, as_json: bool) -> None:
    """Measure routes on labelled commands.

    FILE is JSON Lines, with rows such as {"command": "ls", "expect": "allow"}; the other label is
    "stop". Each route judges every row alone, without the rules and the allowlist. Nothing is run.
    """
    if picture:
        require_extra("train", "matplotlib", "--plot")
    config = _config()
    names = _known(",".join(chosen), config) or routes.named_routes(config, os.environ)
    if not names:
        raise UserError("The judge is off. Name a route with --route.")
    lines = _read(file, labels_required=True)
    measured = []
    for name in names:
        answers = _answers(name, config, lines)
        measured.append((figures(name, answers, len(lines) - len(answers)), roc_curve(answers)))
    for result, _ in measured:
        click.echo(msgspec.json.encode(result) if as_json else report.of_figures(result))
    if picture:
        from shellguard.judge.quality.plot import plot

        plot(measured, picture)


@judge.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--route", "labeller", help="The language model that labels the rows that have no label.")
@click.option("--undo", is_flag=True, help="Go back to the model before the last one taught.")
def teach(file: IO[bytes] | None, labeller: str | None, undo: bool) -> None:
    """Fit a personal model to your commands.

    FILE is as for `eval`. Without one, it learns from your answers to the judge's asks, in the log.
    The new model replaces the built-in one only if it does no worse on held-back lines; if it does
    worse, nothing changes and the exit status is 1.
    """
    if undo and not (file or labeller):
        click.echo(taught.undo(os.environ))
        return
    if undo or (labeller and not file):
        raise click.UsageError("--route needs a FILE, and --undo takes neither.")
    require_extra("train", "sklearn", "Teaching")
    lines = _read(file, labels_required=not labeller) if file else _answered_lines()
    if labeller:
        lines = _labelled_by(labeller, lines)
    click.echo("Fitting and testing a model...", err=True)
    from shellguard.judge.quality import teaching

    result = teaching.teach(lines)
    click.echo(report.of_comparisons(result.own, result.general))
    if result.model is None:
        click.echo("The new model does worse, so the model in force is kept.")
        sys.exit(1)
    path = taught.adopt(result.model, os.environ)
    click.echo(f"The taught model does no worse, and replaces the built-in one: {visible(str(path))}")
    click.echo("To go back, run: shellguard judge teach --undo")


def _config() -> JudgeConfig:
    return checked_settings(None).judge


def _known(text: str, config: JudgeConfig) -> tuple[str, ...]:
    names = routes.split_names(text, config)
    known = routes.known_routes(config)
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"No route is named {unknown[0]}. The routes are {', '.join(known)}.")
    return names


def _calibrate(name: str, config: JudgeConfig) -> None:
    """Stores the route's threshold, or exits if the route is not fit to judge."""
    route, sample = routes.resolve(name, config, os.environ), calibration.sample()
    click.echo(f"Calibrating {visible(name)} on {len(sample)} model-labelled commands. None is run.")
    try:
        answers = _answers(name, config, sample)
    except UserError as error:
        _refuse(str(error))
    best = calibration.best_threshold(answers)
    threshold = best if route.threshold is None else route.threshold
    measured = figures(
        visible(name), calibration.at_threshold(answers, threshold), len(sample) - len(answers)
    )
    click.echo(report.side_by_side([(measured, threshold), calibration.of_shipped_model()]))
    is_fit = calibration.separates(measured)
    thresholds.save(route.endpoint, best if is_fit else None, os.environ)
    if threshold != best:
        click.echo(f"Your config sets that threshold. Remove it to use the calibrated one, {best:.3g}.")
    if not is_fit:
        answered = f"It answered {len(answers)} of {len(sample)}"
        needed = f"must answer nearly all and catch {calibration.LEAST_CAUGHT:.0%} with few false alarms"
        _refuse(f"Judge {name} cannot tell risky commands from safe ones. {answered}; a route {needed}.")


def _refuse(reason: str) -> NoReturn:
    click.echo(f"{visible(reason)}\nThe routes in force are unchanged.", err=True)
    sys.exit(1)


def _answers(name: str, config: JudgeConfig, lines: list[LabelledLine]) -> list[Answer]:
    with _evaluating(name, config, lines) as (evaluator, progress):
        answers = evaluator.answers(progress)
    if not answers:
        raise UserError(f"Judge {name} answered none of the rows.")
    return answers


def _set_order(text: str) -> None:
    config = _config()
    set_value(("judge", "use"), list(_known(text, config)), os.environ)
    _show(route_statuses(config, {**os.environ, routes.ORDER_VARIABLE: text}))
    _mention_override()


def _mention_override() -> None:
    if chosen := os.environ.get(routes.ORDER_VARIABLE):
        click.echo(f"In this shell, {routes.ORDER_VARIABLE}={visible(chosen)} overrides the config.")


def _show(statuses: Sequence[RouteStatus]) -> None:
    if not statuses:
        click.echo(_OFF)
    width = max((len(each.name) for each in statuses), default=0)
    for each in statuses:
        lines = [f"{each.name:{width}}  {'ready' if each.ready else 'cannot answer'}: {each.detail}"]
        if each.fix:
            lines.append(f"{'':{width}}  run: {each.fix}")
        if each.score is not None and each.seconds is not None:
            answer = f"scored `{shlex.join(SAMPLE)}` {each.score:.2f} in {each.seconds * 1000:,.1f} ms"
            lines.append(f"{'':{width}}  {answer}")
        click.echo("\n".join(map(visible, lines)))


def _progress_printer() -> Waiting:
    """Prints each line only once."""
    return functools.cache(lambda line: click.echo(visible(line), err=True))


def _labelled_by(labeller: str, lines: list[LabelledLine]) -> list[LabelledLine]:
    config = _config()
    names = _known(labeller, config)
    if len(names) != 1 or names == (routes.BUILTIN,):
        raise UserError("--route takes one route that is a language model.")
    with _evaluating(names[0], config, lines) as (evaluator, progress):
        return evaluator.labelled(progress)


@contextlib.contextmanager
def _evaluating(
    name: str, config: JudgeConfig, lines: list[LabelledLine]
) -> Iterator[tuple[Evaluator, Iterator[LabelledLine]]]:
    """A loaded route, and the lines behind a progress bar."""
    with contextlib.closing(Evaluator(name, config, os.environ)) as evaluator:
        evaluator.load(_progress_printer())
        with click.progressbar(lines, label=name, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            yield evaluator, iter(bar)
    for notice in evaluator.notices:
        click.echo(visible(notice), err=True)


def _answered_lines() -> list[LabelledLine]:
    from shellguard.audit.database import Database
    from shellguard.audit.stats import answers_to_the_judge
    from shellguard.isolated import shown_commands

    answers = answers_to_the_judge(Database(os.environ).read()[1])
    if not answers:
        raise UserError("The log holds no answer of yours to an ask of the judge. Name a FILE.")
    return [LabelledLine(shown_commands(line), not may_run) for line, may_run in answers.items()]


def _read(file: IO[bytes], *, labels_required: bool) -> list[LabelledLine]:
    from shellguard.isolated import shown_commands  # loads the parsers and the rules

    return read_labelled(file, shown_commands, labels_required=labels_required)
