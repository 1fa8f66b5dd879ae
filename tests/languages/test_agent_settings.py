import pytest

from shellguard.languages.agent_settings import disables_hook


@pytest.mark.parametrize("text", ["\ufeff[features]\nhooks = false\n", "features = {\n  hooks = false,\n}\n"])
def test_a_switch_is_found_after_a_byte_order_mark_and_in_newer_toml(text):
    assert disables_hook("/home/sam/.codex/config.toml", "", text)
