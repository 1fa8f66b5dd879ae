from shellguard.workspace.stamps import is_settled

SECOND = 1_000_000_000


def test_a_time_in_whole_seconds_takes_longer_to_settle():
    assert is_settled(5 * SECOND + 1, 6 * SECOND)
    assert not is_settled(5 * SECOND, 6 * SECOND)
    assert is_settled(5 * SECOND, 8 * SECOND)
