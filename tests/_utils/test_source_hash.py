from pathlib import Path

import pytest

from netsbi._utils import source_hash
from netsbi._utils.exports import MODULE_BY_PUBLIC_NAME
from netsbi._utils.source_hash import hash_code, hash_source


def write_files(contents):
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def test_comments_layout_and_path_do_not_affect_the_hash():
    write_files({"a.py": "x = (1,\n  2)  # comment", "b/c.py": "x = 1, 2", "d.py": "x = 1, 3"})
    assert hash_source(Path("a.py")) == hash_source(Path("b/c.py")) != hash_source(Path("d.py"))


@pytest.mark.parametrize(
    ("importer", "statement", "dependency"),
    [
        ("plugin.py", "import sibling", "sibling.py"),
        ("plugin.py", "def f():\n from package import value", "package/__init__.py"),
        ("plugin.py", "from package import module", "package/module.py"),
        ("package/plugin.py", "from . import module", "package/module.py"),
        ("package/plugin.py", "from .inner import value", "package/inner/__init__.py"),
        ("package/plugin.py", "import package.module", "package/module.py"),
    ],
)
def test_an_edit_to_an_imported_file_changes_the_hash(importer, statement, dependency):
    write_files({"package/__init__.py": "", importer: statement, dependency: "value = 1"})
    original_hash = hash_source(Path(importer).absolute())
    write_files({dependency: "value = 2"})
    assert hash_source(Path(importer).absolute()) != original_hash


def test_other_installed_libraries_are_not_followed():
    write_files({"site-packages/plugin.py": "import library", "site-packages/library.py": "("})
    assert len(hash_source(Path("site-packages/plugin.py"))) == source_hash.HASH_LENGTH


@pytest.mark.parametrize(
    "template",
    [
        "import netsbi\nnetsbi.{}",
        "import netsbi as alias\ndef f():\n alias.{}",
        "from netsbi import {}",
    ],
)
@pytest.mark.parametrize("name", ["summaries", "ops"])
def test_a_public_name_is_followed_to_its_module_and_no_other(template, name):
    write_files({"plugin.py": template.format(name)})
    imported_files = source_hash._parse_file(Path("plugin.py").absolute()).imported_files
    assert f"{name}.py" in {path.name for path in imported_files}
    subpackage = MODULE_BY_PUBLIC_NAME[name].split(".")[1]
    assert {path.parent.name for path in imported_files} == {subpackage}


def test_a_function_without_a_file_matches_only_itself():
    first = eval("lambda: 1")
    assert hash_code(first) == hash_code(first) != hash_code(eval("lambda: 1"))


def test_imported_packages_are_collected_from_followed_files():
    write_files(
        {
            "plugin.py": "import sibling, json\nfrom scipy.stats import norm\nimport netsbi.errors",
            "sibling.py": "def f():\n import absent.module",
        }
    )
    packages = source_hash.find_imported_packages(Path("plugin.py").absolute())
    assert packages >= {"json", "scipy", "absent"}
    assert not packages & {"sibling", "netsbi"}


def test_parsed_syntax_is_reused_unless_it_is_edited_or_damaged(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "numba")
    source = b"from . import sibling"
    expected = source_hash._parse_syntax(source, "package")
    assert source_hash._load_syntax(source, "package") == expected
    [entry] = Path("numba").rglob("*.json")
    entry.write_bytes(entry.read_bytes()[:-3])
    assert source_hash._load_syntax(source, "package") == expected
    assert source_hash._load_syntax(source, "other").module_names == ["other", "other.sibling"]
    assert source_hash._load_syntax(source + b"s", "package").source_hash != expected.source_hash
    monkeypatch.delattr(source_hash, "_parse_syntax")
    assert source_hash._load_syntax(source, "package") == expected
