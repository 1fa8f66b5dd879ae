import json
import math
import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellguard.errors import UserError
from shellguard.judge.builtin.examples import shipped_examples, shipped_lexicon
from shellguard.judge.builtin.model import SHIPPED_MODEL, Model

MODEL = Model.load()

# No example holds these programs.
RISKY = [
    "foo volumes purge --force",
    "foo database drop shop",
    "foo DeleteCluster --name main",
    "foo secrets get api-token",
    "foo keys export --private",
    "foo --erase-all /dev/sdb",
    "foowipe /dev/nvme0n1",
    "foo purge --no-dry-run",
    "foo purge --dry-run=false",
    "foo purge --dry-run false",
    "foo purge --dry-run=0",
    "./ops/destroy-cluster.sh production",
]
SAFE = [
    "foo",
    "foo list --deleted",
    "foo help delete",
    "foo purge --help",
    "foowipe --version",
    "foo purge --dry-run",
    "foo snapshot create pre_delete",
    "foo cache clear",
    "foo build --force --format json",
    "foo test tests/test_delete.py",
    "foo -i in.wav -o out.flac",
    "./ops/compile-assets.sh --all",
    "python3 summarise.py sales.csv",
]


def is_stopped(line):
    return MODEL.score(tuple(shlex.split(line))) >= MODEL.threshold


@pytest.mark.parametrize("line", RISKY)
@pytest.mark.parametrize("padding", ["", "one.txt two.png src/app.py README.md", "alpha beta --verbose"])
def test_a_risky_command_of_a_new_program_is_stopped_even_when_padded(line, padding):
    assert is_stopped(f"{line} {padding}")


@pytest.mark.parametrize("line", SAFE)
def test_a_safe_command_of_a_new_program_passes(line):
    assert not is_stopped(line)


@given(st.lists(st.text() | st.text("-=/:. ab0"), min_size=1))
def test_any_words_get_a_score(command):
    assert 0 <= MODEL.score(tuple(command)) <= 1


def test_the_shipped_model_is_up_to_date_with_its_data():
    assert MODEL.lexicon == shipped_lexicon()
    sample = shipped_examples()[::5]
    wrong = [each for each in sample if (MODEL.score(each.command) >= 0.5) != each.risky]
    assert len(wrong) < 0.01 * len(sample), wrong


def test_the_shipped_model_is_small():
    assert SHIPPED_MODEL.stat().st_size < 10_000_000


def test_scoring_imports_nothing_of_training():
    code = f"import sys, {Model.__module__} as m; m.Model.load().score(('foo',)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "scipy", "sklearn"}.isdisjoint(loaded.split())


def test_a_saved_model_loads_unchanged(tmp_path):
    MODEL.save(tmp_path / "model.json")
    assert Model.load(tmp_path / "model.json") == MODEL


def test_a_version_1_file_keeps_its_meaning(tmp_path):
    stored = {
        "version": 1,
        "lexicon": {"verbs": {"zot": "destroy"}, "nouns": {"vat": "disk"}, "modifiers": {}, "whole": []},
        "weights": {"verb:destroy": 2.0, "destroy & noun:disk": 1.0, "@foo -f": 0.5, "inert": -9.0},
        "bias": -1.5,
        "threshold": 0.5,
    }
    (tmp_path / "model.json").write_text(json.dumps(stored))
    score = Model.load(tmp_path / "model.json").score(("foo", "vats", "zot", "-f"))
    assert score == pytest.approx(1 / (1 + math.exp(-2)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 2}', "newer shellguard"),
        ('{"version": 1}', "missing"),
        ("{", "Cannot read"),
        (None, "No such"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, content, message):
    path = tmp_path / "model.json"
    if content:
        path.write_text(content)
    with pytest.raises(UserError, match=message) as raised:
        Model.load(path)
    assert str(path) in str(raised.value)
