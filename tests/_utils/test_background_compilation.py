from pathlib import Path

import pytest

from netsbi._utils.background_compilation import start_background_compilation
from netsbi._utils.threads import limit_threads


@pytest.fixture(autouse=True)
def use_empty_cache_and_two_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    with limit_threads(2):
        yield


def write_script(source):
    script = Path("script.py").absolute()
    script.write_text(source)
    return script


def test_a_script_runs_until_it_succeeds_and_again_after_an_edit():
    script = write_script("import netsbi\nopen('output', 'w').write(netsbi.__name__)")
    assert start_background_compilation(script).wait() == 0
    assert Path("output").read_text() == "netsbi"
    assert start_background_compilation(script) is None
    assert start_background_compilation(write_script("x = 1")).wait() == 0


def test_a_failing_script_is_silent_and_starts_once(capfd):
    script = write_script("raise ValueError")
    process = start_background_compilation(script)
    assert process.wait() == 1
    assert start_background_compilation(script) is process
    assert capfd.readouterr() == ("", "")


def test_nothing_starts_on_one_thread():
    with limit_threads(1):
        assert start_background_compilation(write_script("x = 1")) is None


def test_nothing_starts_without_a_writable_cache():
    Path("numba").touch()
    assert start_background_compilation(write_script("x = 1")) is None
