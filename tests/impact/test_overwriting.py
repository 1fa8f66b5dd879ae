import pytest

from tests.conftest import git, write_files

PROTECTED = "files.lose-protected"
EDITS = "files.lose-edits"
SLIP = "files.empty-by-slip"
MIRROR = "files.mirror-deletes"


def test_protected_files(project, home, misjudged):
    write_files(project, {"fixture.db": "x"})
    git(project, "add", "fixture.db")
    git(project, "commit", "-qm", "Add a fixture")
    write_files(project, dict.fromkeys([".env", "shop.sqlite3", "new/.env", "build/tests/a.db"], "x"))
    write_files(home, {".bashrc": "x", ".ssh/id_ed25519": "x", ".ssh/id_ed25519.pub": "x"})
    assert not misjudged({
        "echo A=1 > .env": PROTECTED,
        "echo A=1 | tee .env": PROTECTED,
        "cp new/.env .": PROTECTED,
        "cp -r new/. .": PROTECTED,
        "mv -t . new/.env": PROTECTED,
        "rm shop.sqlite3": PROTECTED,
        "shred -u ~/.ssh/id_ed25519": PROTECTED,
        "ln -sf README.md ~/.bashrc": PROTECTED,
        "cp passwd /etc/": PROTECTED,
        "echo A=1 >> .env; echo A=1 | tee -a ~/.bashrc": None,
        "cp -n new/.env .env; mv --backup new/.env .env": None,
        "cp .env .env.bak && cp README.md .env": None,
        "rm fixture.db build/tests/a.db ~/.ssh/id_ed25519.pub gone.db": None,
        "echo A=1 > .env.local": None,
    })  # fmt: skip


def test_uncommitted_edits(project, misjudged):
    write_files(project, {"old/app.py": "x", "notes.txt": "x", "README.md": "staged"})
    git(project, "add", "README.md")
    assert not misjudged({
        "> src/app.py": EDITS,
        "cat /dev/null > src/app.py": EDITS,
        "cp old/app.py src": EDITS,
        "mv old/app.py src/": EDITS,
        "rsync -a old/ src/": EDITS,
        "dd if=/dev/zero of=src/app.py count=1": EDITS,
        "unlink README.md": EDITS,
        "cp old/app.py src/clean.py; cp old/app.py notes.txt; : > notes.txt": None,
        "echo 'total = 3' > src/app.py; truncate -s +1 src/app.py": None,
        "sed s/2/3/ src/app.py > new && mv new src/app.py": None,
        "mv src/app.py src/main.py": None,
        "rsync -a old src/": None,
    })  # fmt: skip


def test_a_mirror_loses_what_the_source_lacks(project, misjudged):
    write_files(
        project, dict.fromkeys(["site/a.html", "live/a.html", "live/uploads/b.jpg", "same/a.html"], "x")
    )
    assert not misjudged({
        "rsync -a --delete site/ live/": MIRROR,
        "rsync -a --del web:site/ same": MIRROR,
        "rsync -a --delete-excluded --exclude uploads site/ live": MIRROR,
        "rsync -a --delete --exclude uploads/ site/ live": None,
        "rsync -a --delete site live/": None,
        "rsync -a --delete site/ same/; rsync -a --delete site/ build/; rsync -a --delete site/ new/": None,
    })  # fmt: skip


@pytest.mark.parametrize("name", ["\\ud800", "x" * 3000, "[", "a\nb", ":(glob)*", "-"])
def test_an_odd_name_is_an_ordinary_missing_file(verdict_of, name):
    assert verdict_of(f"rm -f -- './{name}'; cp README.md './{name}'").verdict == "allow"


def test_devices_and_the_guards_own_files_are_known_through_links_and_folders(project, home, misjudged):
    write_files(home, {".local/state/shellguard/log": "x"})
    (project / "image").symlink_to("/dev/sdz")
    (project / "state").symlink_to(home / ".local/state/shellguard")
    assert not misjudged({
        "cat README.md > image": "files.write-device",
        "echo x >> state/log": "guard.own-files",
        "mv ~/.local/state /tmp/old": "guard.own-files",
        "cp templates/.shellguard.toml .": "guard.own-files",
        "rm image state; cp state/log copy": None,
    })  # fmt: skip


def test_a_file_that_the_line_tests_for_or_edits_is_not_replaced(project, misjudged):
    write_files(project, {".env": "A=1", ".env.example": "A=", "templates/.env": "A="})
    assert not misjudged({
        "[ -f .env ] || cp .env.example .env": None,
        "if [ ! -f .env ]; then echo Creating; cp .env.example .env; fi": None,
        "test ! -e .env && echo A=1 > .env": None,
        "[ -f .env ] || echo A=1 > .env": None,
        "[[ ! -f .env ]] && cp .env.example .env": None,
        "if test ! -e ./.env; then cat README.md | tee .env; fi": None,
        "if [ -s .env ]; then echo Found; else mv README.md .env; fi": None,
        "[ -f .env ] || cp templates/.env .": None,
        "[ -e src/app.py ] || git checkout src/app.py": None,
        "[ -f /etc/hosts ] || echo localhost > /etc/hosts": None,
        "grep -v OLD .env > new && mv new .env": None,
        "cat ./.env | sort | uniq > new && mv ./new .env": None,
        "{ echo B=2; cat .env; } > new && mv new .env": None,
        "grep -c A .env > seen; echo A=2 > new && mv new .env": PROTECTED,
        "sed s/1/2/ < .env > new && mv new .env": None,
        "if [ -f .env ]; then cp .env .env.bak; cp .env.example .env; fi": None,
        "if other; then cp .env .env.bak; else cp .env.example .env; fi": PROTECTED,
        "cp .env .env.bak || cp .env.example .env": PROTECTED,
        "echo A=1 &> .env": PROTECTED,
        "echo A=1 >& .env": PROTECTED,
        "other 2> .env": PROTECTED,
        "[ -f .env ] && cp .env.example .env": PROTECTED,
        "[ ! -f .env ] && echo Missing; cp .env.example .env": PROTECTED,
        "if [ -f .env ]; then echo A=1 > .env; fi": PROTECTED,
        "if [ ! -f .env ]; then echo Missing; else echo A=1 > .env; fi": PROTECTED,
        "[ -f .env.local ] || echo A=1 > .env": PROTECTED,
        "[ -f .env ] || cd .; echo A=1 > .env": PROTECTED,
        "[ -f new ] || { mv .env new; echo A=1 > .env; rm new; }": PROTECTED,
        "[ -f src ] || rm -rf src": "files.delete-tree",
        "cat .env.example > new && mv new .env": PROTECTED,
    })  # fmt: skip


def test_output_that_lands_on_an_input(project, misjudged):
    write_files(project, {"notes.json": "{}", "main.c": "old", ".env.local": "A=1"})
    git(project, "add", "main.c")
    assert not misjudged({
        "exec > src/app.py": "files.lose-edits",
        "jq . notes.json > notes.json": "files.empty-own-input",
        "tool < notes.json > ./notes.json": "files.empty-own-input",
        "{ echo; cat notes.json; } > notes.json": "files.empty-own-input",
        "cat notes.json | jq . > notes.json": "files.empty-own-input",
        "nice jq . ./notes.json > notes.json": "files.empty-own-input",
        "cat notes.json; echo {} > notes.json": None,
        "gcc -o main.c util.c": SLIP,
        "gcc -o main main.c": None,
        "vercel env pull": PROTECTED,
    })  # fmt: skip


def test_code_that_replaces_a_protected_file(project, misjudged):
    write_files(project, {".env": "A=1", "shop.db": "x"})
    drop = "python -c \"import sqlite3; sqlite3.connect('{}').execute('DROP TABLE users')\""
    assert not misjudged({
        "python -c \"open('.env', 'w').write('A=2')\"": PROTECTED,
        "python -c \"from pathlib import Path; Path('.env').write_text('A=2')\"": PROTECTED,
        "python -c \"import shutil; shutil.copy('README.md', '.env')\"": PROTECTED,
        "node -e \"fs.writeFileSync('.env', 'A=2')\"": PROTECTED,
        drop.format("shop.db"): PROTECTED,
        drop.format("new.db"): None,
        "python -c \"open('.env', 'a').write('B=2')\"": None,
        "python -c \"old = open('.env').read(); open('.env', 'w').write(old.strip())\"": None,
        "python -c \"open('.env.test', 'w').write('A=2')\"": None,
    })  # fmt: skip


def test_slips_ask_over_an_untracked_file(project, misjudged):
    write_files(project, dict.fromkeys(["heat.c", "a.txt", "b.txt", "takes/a.wav", "takes/z/b.wav"], "x"))
    assert not misjudged({
        "cc -o heat.c -lm": SLIP,
        "tar cf a.txt b.txt": SLIP,
        "sed -i -n s/a/b/ a.txt": SLIP,
        "mv *.txt": "files.move-onto-match",
        "cp ?.txt": "files.move-onto-match",
        "cc -o new.c heat.c; sed -i -n s/a/b/p a.txt; : > b.txt": None,
        "mv takes/*; mv *.c": None,
    })  # fmt: skip


def test_a_copy_onto_what_find_selects_replaces_only_the_files_that_pass_its_tests(project, misjudged):
    write_files(project, {"app/.env": "KEY=1", "notice.txt": "x"})
    assert not misjudged({
        "find app -type d -exec cp notice.txt {} ';'": None,
        "find app -empty -exec cp notice.txt {} ';'": None,
        "find app -mtime +30 -exec cp notice.txt {} ';'": None,
        "find app -type f -exec cp notice.txt {} ';'": "files.lose-protected",
        "find app -type d; find app -exec cp notice.txt {} ';'": "files.lose-protected",
        "find app -type d; fd -u . app -x cp notice.txt": "files.lose-protected",
    })  # fmt: skip
