import os
from types import SimpleNamespace

from shellguard.judge.builtin import route
from shellguard.judge.builtin.model import SHIPPED_MODEL


def test_the_shipped_model_judges_while_the_taught_one_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(route, "_READ_SECONDS", 0.05)
    os.mkfifo(tmp_path / "model.json")
    scorer, context = route.BuiltinScorer(str(tmp_path / "model.json")), SimpleNamespace(notices=[])
    assert 0 <= scorer.score(("frobnicate", "list"), context) <= 1
    assert "the shipped one judges" in context.notices[0]
    (tmp_path / "model.json").write_bytes(SHIPPED_MODEL.read_bytes())  # ends the read
