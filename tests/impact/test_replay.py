import pytest

from tests.conftest import write_files

TREE = "files.delete-tree"
ONTO = "files.move-onto-moved"


@pytest.fixture(autouse=True)
def takes(project):
    write_files(project, {"takes/a.wav": "x", "takes/b.wav": "x", "kept/a.txt": "x", "other/a.txt": "x"})


def test_files_that_the_line_moves_into_a_folder_go_with_it(misjudged):
    assert not misjudged({
        "mv takes build/ && rm -rf build": TREE,
        "mv takes/*.wav build/; rm -rf build/*": TREE,
        "mv takes /tmp/old && rm -rf /tmp/old": TREE,
        "mv takes one && mv one two && rm -rf two": TREE,
        "mkdir takes/old && mv takes/*.wav takes/old && rm -rf takes": TREE,
        'd=$(mktemp -d) && mv takes/* "$d" && rm -rf "$d"': TREE,
        "mv src/app.py old.py && rm old.py": "files.lose-edits",
        "mv README.md build/ && rm -rf build": None,
        "cp -r . /tmp/copy && rm -rf /tmp/copy": None,
        "mv takes build/ && mv build/takes . && rm -rf build": None,
    })  # fmt: skip


def test_files_that_have_surely_been_saved_are_not_lost(misjudged):
    assert not misjudged({
        "mv takes/*.wav kept/ && rm -rf takes": None,
        "mv takes/* kept; rm -rf takes": None,
        "mkdir -p new/audio; mv takes/* new/audio/; rm -rf takes": None,
        "for f in takes/*; do mv $f kept/; done; rm -rf takes": None,
        "cp -r takes saved && rm -rf takes": None,
        "tar czf takes.tgz takes && rm -rf takes": None,
        "cp src/app.py /tmp/saved && git checkout src/app.py && cp /tmp/saved src/app.py": None,
        "cp src/app.py app.bak; echo x > src/app.py; mv app.bak src/app.py": None,
    })  # fmt: skip


def test_a_save_that_may_fail_saves_nothing(misjudged):
    assert not misjudged({
        "mv takes/*.wav missing/; rm -rf takes": TREE,
        "mv takes/a.wav kept/ && rm -rf takes": TREE,
        "tool && mv takes/* kept/; rm -rf takes": TREE,
        "mv takes/* kept/ || rm -rf takes": TREE,
        "cp -r takes/* new; rm -rf takes": TREE,
        "cp gone kept && mv takes kept; rm -rf takes": TREE,
        "cp takes saved; rm -rf takes": TREE,
        "cp -r takes saved && rm -rf saved takes": TREE,
        "ln -sf takes link && rm -rf takes": TREE,
        "tar czf takes.tgz --exclude '*.wav' takes && rm -rf takes": TREE,
        "find takes -mtime +7 -exec mv {} kept/ ';' && rm -rf takes": TREE,
    })  # fmt: skip


def test_what_the_line_makes_it_may_remove(misjudged):
    assert not misjudged({
        "mkdir -p ~/work/new && touch ~/work/new/a && rm -rf ~/work/new": None,
        "echo A=1 > .env && rm .env": None,
        "mkdir -p takes && rm -rf takes": TREE,
    })  # fmt: skip


def test_several_files_moved_onto_one_name(misjudged):
    assert not misjudged({
        "mv takes/a.wav archive; mv takes/b.wav archive": ONTO,
        'for f in takes/*.wav; do mv "$f" archive; done': ONTO,
        'for f in takes/a.wav takes/b.wav; do mv "$f" archive; done': ONTO,
        "mv kept/a.txt takes/ && mv other/a.txt takes/": ONTO,
        'for f in takes/*.wav; do mv "$f" kept; done': None,
        'for f in takes/*.wav; do mv "$f" "${f%.wav}.old"; done': None,
        'for f in takes/*.wav; do mv "$f" "$f.old"; done': None,
        "mv takes/a.wav swap && mv takes/b.wav takes/a.wav && mv swap takes/b.wav": None,
        'for f in src/*; do mv "$f" "kept/../$f"; done': None,
        "d=$(mktemp -d); mv takes/a.wav $d; mv takes/b.wav $d": None,
        "cp takes/a.wav latest; cp takes/b.wav latest": None,
    })  # fmt: skip
