"""Which column is the key, which the label, and which are to be trained on."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from esom.core.assembly import assembled
from esom.core.columns import Columns, find_columns, is_text, one_line
from esom.core.errors import InputError, NoRows, SettingsError
from esom.core.guessing import DATA, IGNORED, KEY, LABEL, guess_roles, may_be_classes
from esom.core.table import Table

log = logging.getLogger(__name__)

Pattern = str | int


@dataclass(frozen=True)
class Roles:
    """The user's choices. What they leave open, the file declares or the columns suggest."""

    key: Pattern | None = None
    label: Pattern | None = None
    use: Pattern | Iterable[Pattern] = ()
    ignore: Pattern | Iterable[Pattern] = ()

    def chosen(self, names: Sequence[str]) -> dict[int, str]:
        roles = dict.fromkeys(find_columns(self.use, names), DATA)
        roles |= dict.fromkeys(find_columns(self.ignore, names), IGNORED)
        for role, pattern in (KEY, self.key), (LABEL, self.label):
            if pattern is not None:
                place, *more = find_columns(pattern, names)
                if more or roles.get(place) == KEY:
                    raise SettingsError(f"the {role} is one column of its own, not {pattern!r}")
                roles[place] = role
        return roles

    def assign(
        self,
        source: Columns,
        declared: dict[int, str] | None = None,
        guess: bool = True,
        train: bool = True,
        quiet: bool = False,
    ) -> Table:
        """Without `train` the table is only passed on, so that its text stays as it is."""
        if not len(source):
            raise NoRows("no rows of data", source.origin)
        roles = self.chosen(source.names)
        for place, role in (declared or {}).items():
            taken = role in (KEY, LABEL) and role in roles.values()
            roles.setdefault(place, IGNORED if taken or (role == DATA and self.use) else role)
        guessed = guess and 0 not in roles
        roles = guess_roles(source, roles) if guess else roles
        roles = {j: roles.get(j, IGNORED if self.use else DATA) for j in range(source.width)}
        table = assembled(source, roles, train, guessed)
        if not quiet and (guess or set(roles.values()) - {DATA, KEY} or self.key is not None):
            _report(source, roles, train, unsure=guess and not self.use)
        if train and not table.values.shape[1] and not table.categories:
            raise InputError("no column to train on; name some with --use", source.origin)
        return table


def _report(source: Columns, roles: dict[int, str], train: bool, unsure: bool) -> None:
    columns = source.separate()
    groups: dict[str, list[str]] = {KEY: [], LABEL: [], DATA: [], "categories": [], IGNORED: []}
    for place, role in roles.items():
        if role == DATA and is_text(columns[place]):
            role = "categories" if train else IGNORED
        groups[role].append(one_line(source.names[place]))
    if not train:
        groups["others"] = groups.pop(IGNORED)
    parts = [
        f"{role}: {', '.join(group)}"
        if len(group) <= 8
        else f"{role}: {', '.join(group[:3])}, ..., {group[-1]} ({len(group)} columns)"
        for role, group in groups.items()
        if group
    ]
    last_is_data = roles[source.width - 1] == DATA and not groups[LABEL]
    if train and unsure and last_is_data and may_be_classes(columns[-1]):
        parts.append(f"if the last holds classes, add --label {source.width}")
    where = f"{source.origin.file}: " if source.origin else ""
    rows = f"{len(source):,} row{'s' * (len(source) > 1)}"
    log.info("%s%s; %s.", where, rows, "; ".join(parts))
