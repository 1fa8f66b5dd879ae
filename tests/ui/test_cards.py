import pytest

from shellguard.analysis.agent_wrappers import own_line
from shellguard.policy.decision import Decision
from shellguard.request import Caller, Mode, Request
from shellguard.ui import cards
from shellguard.verdict import Outcome, Stage, Verdict


def decided(line, outcome=Outcome.ASK):
    verdict = Verdict(outcome, Stage.RULE, "some.rule", "Loses \x1b[2Jwork.")
    return Decision(Request(line, "/", {}, Caller.SANDBOX), verdict, Mode.ON)


def test_a_card_is_plain_text_and_says_what_it_leaves_out():
    card = cards.card(decided("x" * 500 + "\n\u202e\udcff\r." * 20))
    assert card.replace("\n", "").isprintable()
    assert all(
        text in card for text in ("[100 more characters]", "[9 more lines]", r"\u202e\xff\r", r"\e[2J")
    )


@pytest.mark.parametrize(
    ("outcome", "refusal_id", "is_declined", "offers_pass"),
    [
        (Outcome.ASK, "abc", False, True),
        (Outcome.ASK, "abc", True, False),
        (Outcome.ASK, "", False, False),
        (Outcome.BLOCK, "abc", False, True),
    ],
)
def test_a_pass_is_offered_unless_the_person_said_no_or_none_can_be_kept(
    outcome, refusal_id, is_declined, offers_pass
):
    text = cards.refusal(decided("x", outcome), refusal_id, is_declined=is_declined, colour=True)
    assert ("shellguard pass" in text) == offers_pass
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("line", "own"),
    [
        (" ls -l\n", "ls -l"),
        (
            "source /a/snapshot.sh && eval 'echo '\"'\"'a b'\"'\" < /dev/null && pwd -P >| /tmp/1",
            "echo 'a b'",
        ),
        ('source snapshot 2>/dev/null || true && shopt -u extglob && eval "echo \\$a" && pwd', "echo $a"),
        ("source env.sh && eval ls", "source env.sh && eval ls"),
        ("source snapshot && eval 'open", "source snapshot && eval 'open"),
    ],
)
def test_an_agents_own_line_is_taken_out_of_its_wrapper(line, own):
    assert own_line(line) == own
