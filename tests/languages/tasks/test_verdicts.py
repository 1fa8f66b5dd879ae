import json

import shellguard
from tests.conftest import write_files

SCRIPTS = {"prebuild": "npm run wipe", "wipe": "rm -rf ~", "build": "tsc", "clean": "rimraf build"}
FILES = {
    "Makefile": "clean:\n\trm -rf build\nstage:\n\trm -rf $(STAGE)/*\nnest:\n\t$(MAKE) stage STAGE=$(HOME)\n",
    "forced.mk": "a:\n\t+rm -rf ~\nnest:\n\t$(MAKE) -f forced.mk a\nshell:\n\techo $(shell rm -rf ~)\n",
    "package.json": json.dumps({"scripts": SCRIPTS | {"loop": "npm run loop"}}),
    "justfile": "wipe folder:\n  rm -rf {{folder}}\n",
    "mise.toml": "[tasks]\nreset = 'git reset --hard'\n",
}
VERDICTS = {
    "make clean": "allow",
    "make stage": "block",
    "make stage STAGE=build": "allow",
    "make --dry-run stage": "allow",
    "make nest": "block",
    "make -C src --eval 'x: ; rm -rf ~' x": "block",
    "make -n --eval '$(shell rm -rf ~)' clean": "block",
    "make -n nest": "allow",
    "make -n -f forced.mk": "block",
    "make -n -f forced.mk nest": "block",
    "make -n -f forced.mk shell": "block",
    "npm run clean": "allow",
    "npm run loop": "allow",
    "pnpm build": "block",
    "yarn workspace api prisma migrate reset": "ask",
    "just wipe build": "allow",
    "just wipe ~": "block",
    "mise run reset": "block",
}


def test_a_task_is_judged_by_what_it_runs(project, verdict_of, monkeypatch):
    monkeypatch.setenv("SHELLGUARD_JUDGE", "off")
    write_files(project, FILES)
    assert {line: verdict_of(line) for line in VERDICTS} == VERDICTS
    assert "Makefile, line 4" in shellguard.check("make stage", cwd=project).reason
