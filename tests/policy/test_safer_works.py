"""Every rule's safer command passes the guard, keeps the line's target, works and loses nothing.

Only the advice is ever run, never the refused line.
"""

import os
import shlex
import shutil
import subprocess

import pytest

import shellguard
from shellguard.policy.catalogue import shipped_families
from tests.conftest import git

ADVISING = {
    family: rules
    for family, file in shipped_families().items()
    if (rules := [rule for rule in file.rule if rule.safer])
}
BASH = shutil.which("bash")
# With no PATH, bash hands every program to this function, which records it and runs nothing.
RECORDER = """PATH=/nonexistent; enable -n kill
command_not_found_handle() { printf '%s\\37' "$PWD" "$TARGET" "$@" >&3; printf '\\36' >&3; }
"""
LOCAL_PROGRAMS = {"cd", "git", "ls", "mv", "cp", "mkdir", "find"}
IDENTITY = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
NOT_IN_FIXTURE = (
    "No such",
    "not found",
    "unknown revision",
)  # some examples name a file or branch that it lacks
NEEDS_MORE = {"push", "clone", "fetch", "pull"}  # a remote, or room beside the project


def advice_of(rule, project):
    verdicts = ((line, shellguard.check(line, project)) for line in rule.match)
    return [(line, verdict.safer) for line, verdict in verdicts if verdict.rule == rule.id and verdict.safer]


def recorded(advice, project):
    """The folder, the value of $TARGET and the words of each program that the advice starts."""
    script = f"{RECORDER}exec 3>&1\n{advice}"
    done = subprocess.run(
        [BASH, "-c", script], cwd=project, env={"HOME": str(project.parent)}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), advice
    return [record.split("\37")[:-1] for record in done.stdout.split("\36")[:-1]]


def steps(advice):
    """Each command's words, from its program on."""
    commands = (shlex.split(command) for command in advice.split(" && "))
    return [words[next(at for at, word in enumerate(words) if "=" not in word) :] for words in commands]


def stays_in_scratch(advice, home):
    for program, *words in steps(advice):
        uses_remote = program == "git" and "stash" not in words and not NEEDS_MORE.isdisjoint(words)
        outside = [word for word in words if word.startswith(("/", "~")) and not word.startswith(f"{home}/")]
        if program not in LOCAL_PROGRAMS or uses_remote or outside or ".." in advice or "$" in advice:
            return False
    return True


def contents(project):
    """What the files in the scratch home hold, and what the project's commits and stashes add."""
    files = (path for path in project.parent.rglob("*") if path.is_file() and ".git" not in path.parts)
    stashed = git(project, "log", "--all", "-p", "-m")
    return [path.read_text(errors="replace") for path in files], stashed


def check_target(line, project):
    advice = shellguard.check(f"TARGET='a b' sudo -u deploy bash -c {shlex.quote(line)}", project).safer
    assert advice, line
    if any(step[0].startswith(("/", ".")) for step in steps(advice)):
        return  # a program that is named by its path would really run
    for _, target, *words in recorded(advice, project):
        if words[0] != "mktemp":
            assert target == "a b", advice
            assert words[:3] == ["sudo", "-u", "deploy"] or words[0] == "git", advice


def check_real_run(advice, project):
    """The project is put back afterwards."""
    original = shutil.copytree(project, project.parent.parent / "original", symlinks=True)
    before, _ = contents(project)
    environment = {"PATH": os.environ["PATH"], "HOME": str(project.parent), **IDENTITY}
    done = subprocess.run([BASH, "-c", advice], cwd=project, env=environment, capture_output=True, text=True)
    after, stashed = contents(project)
    shutil.rmtree(project)
    original.rename(project)
    assert [text for text in before if text not in after and text not in stashed] == [], advice
    assert done.returncode == 0 or any(sign in done.stderr for sign in NOT_IN_FIXTURE), (advice, done.stderr)


@pytest.mark.parametrize("family", ADVISING)
def test_advice_passes_keeps_the_target_and_loses_nothing(project, family):
    for rule in ADVISING[family]:
        offers = advice_of(rule, project)
        for line, advice in offers:
            assert shellguard.check(advice, project).verdict == "allow", (line, advice)
        for line, _ in offers[:2]:
            check_target(line, project)
        for advice in {advice for _, advice in offers if stays_in_scratch(advice, project.parent)}:
            check_real_run(advice, project)
