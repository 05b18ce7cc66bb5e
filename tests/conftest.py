import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from esom.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs the real files in ../shared/corpus")
    return CORPUS


@pytest.fixture(scope="session")
def fcps(corpus):
    return corpus / "markus-flicke__ESOM" / "FCPS"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `esom` in an empty folder and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, stdin=None):
        arguments = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code in (status if isinstance(status, tuple) else [status]), (
            result.output
        )
        return result

    return run


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
