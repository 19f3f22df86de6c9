"""Words for the conditions that enable actions, so that a disabled command can say what it needs."""

from collections.abc import Callable

from curator.gui.state.workspace import Workspace

Condition = Callable[[Workspace], bool]

_WORDS: dict[Condition, str] = {}


def needs(words: str) -> Callable[[Condition], Condition]:
    """Give a condition the words that end the sentence "It needs …"."""

    def describe(condition: Condition) -> Condition:
        _WORDS[condition] = words
        return condition

    return describe


def why_disabled(condition: Condition, workspace: Workspace) -> str:
    """Say what a command with this condition needs, and what else about the dataset may stand in its way."""
    session = workspace.session
    sentences = [f"It needs {_WORDS[condition]}." if condition in _WORDS else "It is not available now."]
    if not session.is_open:
        sentences.append("No dataset is open.")
    elif session.is_saving:
        sentences.append("A save is under way.")
    elif session.document.read_only:
        sentences.append("This dataset is read-only.")
    return " ".join(sentences)
