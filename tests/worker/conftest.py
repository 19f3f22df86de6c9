import pytest

from curator.cli import main
from tests.support.models import hub, model, without_extra  # noqa: F401


@pytest.fixture
def curator(monkeypatch, capsys):
    """Runs a command line, checks its exit status, and gives what it printed on both streams."""

    def run(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["curator", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        printed = capsys.readouterr()
        assert exit_.value.code == status, printed.err
        return printed.err + printed.out

    return run
