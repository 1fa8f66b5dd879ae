import pytest

from shellguard.syntax import tree
from tests.syntax.trees import literal, programs, read, run_shell, walk

DOCUMENTS = [
    "show <<E\na \\$b \\\\ \\\" 'c' \\x\nE",
    "show <<'E'\n$(a) \\$b \\\nE",
    'show <<"E"F\n$a\nE\nEF',
    "show <<\\E\n`a`\nE",
    "show <<$'E\\x41'\n$a\nEA",
    "show <<''\na\n\n",
    "show <<E\nE",
    "show <<E\n E\nE \nEE\nE\r\nE",
    "show <<E\na\\\nE\nb\\\\\nE",
    "show <<E\na\nE\\\n\nshow <<E\nb\nE",
    "show <<-E\n\ta\n\t\t b\\\n\tc\n\tE",
    "show <<A && show <<'B' # why\na\nA\n$b\nB",
    "show <<E |\na\nE\n{ IFS= read -rd '' text; printf %s \"$text\"; }",
    "if show <<E; then\na\nE\n:; fi",
    "show <<E\nthe text ends first\n",
    'printf "%s\\n" "$(show <<\'E\'\nit\'s ) a "b\nE\n)"',
    'printf "%s\\n" "$(show <<E\na\nE)"',
]


@pytest.mark.parametrize("text", DOCUMENTS)
def test_documents_hold_what_bash_feeds_the_command(text, tmp_path):
    show = "show() { IFS= read -rd '' text; printf %s \"$text\"; }\n"
    redirects = [node for node in walk(read(text)) if isinstance(node, tree.Redirect)]
    documents = "".join(literal(redirect.target) for redirect in redirects)
    assert documents == run_shell("bash", show + text, tmp_path).stdout.decode()


def test_only_an_unquoted_document_runs_its_substitutions():
    assert programs(read("cat <<E\n'$(a)' `b` ${x:-$(c)} \\$(d)\nE\ne")) == {"cat", "a", "b", "c", "e"}
    assert programs(read("cat <<'E'\n$(a)\nb\nE\ne")) == {"cat", "e"}


def test_a_document_is_not_part_of_the_source():
    assert read("cat <<-E >f\na\nE").source == "cat <<-E >f"
