"""The assignment of results to groups."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from netsbi.errors import InputError, wrap_input_errors
from netsbi.readers.files import read_string_table


def read_groups(path: Path) -> dict[str, str]:
    """Read a table of two columns, a result's name and its group. A header is one more row.

    Raises:
        InputError: The file is unreadable, has another shape, or puts a name into two groups.
    """
    with wrap_input_errors(path, OSError, UnicodeError):
        table = read_string_table(path.expanduser(), encoding=None)
        groups: dict[str, str] = {}
        for index in range(len(table)):
            row = table.get_row(index)
            if len(row) != 2:
                raise InputError(f"{table.format_row(index)} must have a name and a group.")
            name, group = row
            if groups.setdefault(name, group) != group:
                raise InputError(f"{name!r} is in two groups, {groups[name]!r} and {group!r}.")
    return groups


def assign_groups(
    aliases: Mapping[str, Sequence[str]], groups: Mapping[str, str]
) -> dict[str, list[str]]:
    """Return the results' names by group, in the order in which `groups` first names each group.

    Args:
        aliases: By a result's name, all the names that a user may give it.
        groups: The group by any such name. Names of no result, such as a header, are ignored.

    Raises:
        InputError: A result has no group, or there are fewer than two groups.
    """
    members: dict[str, list[str]] = {group: [] for group in groups.values()}
    for name, candidates in aliases.items():
        group = next((groups[alias] for alias in candidates if alias in groups), "")
        if not group:
            raise InputError(
                f"The groups do not name the result {name!r}. They name: "
                f"{', '.join(list(groups)[:10]) or 'nothing'}."
            )
        members[group].append(name)
    members = {group: names for group, names in members.items() if names}
    if len(members) < 2:
        raise InputError(f"All results are in the group {next(iter(members))!r}. Give two or more.")
    return members
