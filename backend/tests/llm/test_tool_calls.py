import pytest

from inquest.llm import UnusableReplyError
from inquest.llm.questions import ToolQuestion
from inquest.llm.tool_calls import ToolSpec
from inquest.llm.wire import Completion, RawCall
from inquest.tools.tool import tool
from inquest.tools.workspace import Workspace


@tool("logs")
def search_logs(workspace: Workspace, pattern: str, limit: int | None = None):
    """Search."""


@tool("code")
def read_file(workspace: Workspace, path: str):
    """Read."""


QUESTION = ToolQuestion([ToolSpec(t.name, t.description, t.schema, t.validate) for t in (search_logs, read_file)])


def read(*calls, text="", is_last_chance=False):
    completion = Completion(text, [RawCall(*call) for call in calls])
    answer = QUESTION.read(completion, QUESTION.form(True, 3000), is_last_chance)
    return [(call["tool"], call["arguments"]) for call in answer]


@pytest.mark.parametrize(
    "call",
    [
        ("", '{"pattern": "a\\\\d"}'),
        ("functions.search_logs", {"pattern": r"a\d"}),
        ("Search-Logs", r'{"pattern": "a\d",}'),
        ("search_logs<|channel|>commentary", r"{'pattern': 'a\d', 'limit': None}"),
        ("search_logs", r'"{\"pattern\": \"a\\\\d\"}"'),
    ],
)
def test_a_damaged_call_is_repaired(call):
    assert read(call) == [("search_logs", {"pattern": r"a\d"})]


@pytest.mark.parametrize(
    "text",
    [
        'Sure!\n<tool_call>{"name": "read_file", "arguments": {"path": "a.py"}}</tool_call>',
        '```json\n{"function": {"name": "read_file", "parameters": {"path": "a.py"}}}\n```',
        "<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>",
        'I will call\nread_file(path="a.py")',
    ],
)
def test_a_call_written_as_text_is_read(text):
    assert read(text=text) == [("read_file", {"path": "a.py"})]


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ((None, "{}"), "named no tool"),
        (("run_shell", "{}"), "no tool run_shell; use one of search_logs, read_file"),
        (("read_file", '{"path": "a.p'), "not a complete JSON object"),
        (("read_file", '{"path": "a.py", "colour": 1}'), "no argument colour; it takes path"),
        (("read_file", "{}"), "needs the argument path"),
        (("search_logs", '{"pattern": "a", "limit": "all"}'), "limit: Input should be a valid integer"),
        ((["x"], 7), "not a complete JSON object"),
    ],
)
def test_a_call_past_repair_is_explained(call, told):
    with pytest.raises(UnusableReplyError, match=told):
        read(call)


def test_at_the_last_chance_the_good_calls_count():
    assert read(("nothing", "{}"), ("read_file", '{"path": "a"}'), is_last_chance=True) == [
        ("read_file", {"path": "a"})
    ]


def test_finishing_is_no_call():
    assert read(("finish", '{"summary": "Done"}')) == []
