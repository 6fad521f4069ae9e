"""Finding the packages in a folder, and reading again only those that changed."""

from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base.errors import AtelierError, NotFoundError, explain
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.cards import Card, make_cards
from dsh_atelier.experts.fields import Fields
from dsh_atelier.experts.package import MANIFEST_FOLDERS, Package, has_layout, read_json, read_package
from dsh_atelier.experts.tree import Tree, join

_MOST_NESTING = 3
_SCANNING = Text("Reading packages", "正在读取专家包")


@dataclass(frozen=True)
class _Place:
    folder: str
    name: str
    entry: Fields = field(default_factory=dict)
    shallow: bool = False


@dataclass(eq=False)
class Scan:
    packages: list[Package] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    own_warnings: list[Text] = field(default_factory=list)

    @property
    def warnings(self) -> list[Text]:
        return [*self.own_warnings, *(warning for package in self.packages for warning in package.warnings)]


class Scanner:
    """Of one source folder, which it only reads."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._tree: Tree | None = None
        self._places: list[_Place] = []
        self._warnings: list[Text] = []
        self._read: dict[tuple[str, str], tuple[_Place, Package, list[Card]]] = {}
        self._latest = Scan()

    def scan(self, report: Report = lambda _: None) -> Scan:
        """The same object as last time when nothing has changed."""
        changed = self._tree is None or not self._tree.is_unchanged()
        if changed:
            self._discover()
        earlier, self._read = self._read, {}
        for number, place in enumerate(self._places):
            known = earlier.get((place.folder, place.name))
            if not (known and known[0] == place and known[1].tree.is_unchanged()):
                report(Progress(_SCANNING, number * 100 // len(self._places)))
                package = read_package(
                    place.name, Tree(self.root / place.folder), place.entry, shallow=place.shallow
                )
                known, changed = (place, package, _cards_of(package)), True
            self._read[place.folder, place.name] = known
        if changed:
            read = [entry for entry in self._read.values() if entry[2] or not entry[0].shallow]
            self._latest = Scan(
                [package for _, package, _ in read],
                [card for _, _, cards in read for card in cards],
                self._warnings,
            )
        return self._latest

    def _discover(self) -> None:
        if not self.root.is_dir():
            self._tree = None
            raise NotFoundError(f"There is no folder {self.root}.", f"文件夹 {self.root} 不存在。")
        tree, self._warnings = Tree(self.root), []
        self._places = self._places_in(tree, "", 0) or [_Place("", self.root.name)]
        if [place.folder for place in self._places] != [""]:
            for link in (link for link in tree.links if "/" not in link):
                self._warnings.append(
                    Text(
                        f"{link} is a link; add its target as a source.",
                        f"{link} 是链接，请将其目标添加为来源。",
                    )
                )
        self._tree = tree

    def _places_in(self, tree: Tree, folder: str, depth: int) -> list[_Place]:
        """Empty when neither the folder nor anything near its top has a package's layout."""
        name = (self.root / folder).name
        try:
            if indexed := self._indexed(tree, folder):
                return indexed
            if has_layout(tree, folder):
                nested = tree.children(tree.find(join(folder, "plugins"), folder=True), folders=True)
                return [
                    _Place(folder, name),
                    *(_Place(c, Path(c).name) for c in nested if has_layout(tree, c)),
                ]
            children = [
                c for c in tree.children(folder, folders=True) if not c.rpartition("/")[2].startswith("git:")
            ]
        except OSError:
            # Reading it as a package gives the warning.
            return [_Place(folder, name)]
        found = {
            child: self._places_in(tree, child, depth + 1) for child in children if depth < _MOST_NESTING
        }
        if not any(found.values()):
            return []
        places = [
            place for child, below in found.items() for place in below or [_Place(child, Path(child).name)]
        ]
        return [*places, _Place(folder, name, shallow=True)]

    def _indexed(self, tree: Tree, folder: str) -> list[_Place]:
        """The packages of a marketplace: those that its index names, and any others under `plugins/`."""
        paths = (
            tree.find(join(folder, f"{name}/marketplace.json"), folder=False) for name in MANIFEST_FOLDERS
        )
        path = next(filter(None, paths), None)
        try:
            index = read_json(tree, path) if path else {}
        except (ValueError, AtelierError) as error:
            self._warnings.append(Text(f"{path}: {explain(error).en}", f"{path}：{explain(error).zh}"))
            return []
        base = fields.string(fields.mapping(index.get("metadata")).get("pluginroot"))
        places: dict[tuple[str, str], _Place] = {}
        for entry in map(fields.mapping, fields.sequence(index.get("plugins"))):
            source, name = fields.string(entry.get("source")), fields.string(entry.get("name"))
            spellings = [join(folder, join(root, source)) for root in (base, "") if source]
            found = next(
                (hit for path in spellings if (hit := tree.find(path, folder=True)) is not None), None
            )
            if found is None:
                self._warnings.append(
                    Text(
                        f"{name}: it is in the index, but not in this folder. Add it as a source.",
                        f"{name}：市场索引中有它，但它不在此文件夹内，请将其单独添加为来源。",
                    )
                )
            else:
                name = name if name and found == folder else (self.root / found).name
                places[found, name] = _Place(found, name, entry)
        for child in (
            tree.children(tree.find(join(folder, "plugins"), folder=True), folders=True) if places else []
        ):
            if not Path(child).name.startswith("git:") and has_layout(tree, child):
                places.setdefault((child, Path(child).name), _Place(child, Path(child).name))
        return list(places.values())


def _cards_of(package: Package) -> list[Card]:
    try:
        return make_cards(package)
    except OSError as error:
        package.warn(f"refused. {error}", f"已拒绝。{error}")
        return []
