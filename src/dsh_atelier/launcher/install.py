"""Joining and leaving a DSH that the user already has. Of its files only the profile's manifest changes."""

import re
from collections.abc import Iterator

from dsh_atelier.base import bundle, files
from dsh_atelier.base.bundle import PACKAGE
from dsh_atelier.base.errors import AtelierError, BadInputError, NotFoundError
from dsh_atelier.base.notices import rivals
from dsh_atelier.base.paths import Home
from dsh_atelier.base.text import Text
from dsh_atelier.launcher import runtime
from dsh_atelier.launcher.profile import PROFILE, Manifest, Profile, installed_in, profiles_of

# As a dependency of the profile we outlast pnpm's pruning, and DSH's Plugins page can remove us.
_SOURCE = f".{PACKAGE}"
_DEPENDENCY = f"file:{_SOURCE}"


def find_profile(name: str) -> Profile:
    if name.lower() == "desktop":
        raise BadInputError(
            "The desktop app manages its own profile. Use its Plugins page, with this project's git URL.",
            "桌面应用自行管理其 profile。请在其“插件”页面中使用本项目的 git 地址。",
        )
    if name == PROFILE:
        raise BadInputError(
            f"{PROFILE} is the launcher's own profile, which needs no install. Run dsh-atelier.",
            f"{PROFILE} 是启动器自己的 profile，无需安装，直接运行 dsh-atelier 即可。",
        )
    if not re.fullmatch(r"\w[\w.-]*", name) or name == "node_modules":
        raise BadInputError(f"{name} is not a profile's name.", f"{name} 不是有效的 profile 名称。")
    return Profile(Home.from_environment() or Home.recorded() or Home.at("~/.dsh"), name)


def install(profile: Profile) -> Iterator[Text]:
    """Yields what to tell the user. Everything is checked before anything is written."""
    home = profile.home
    manifest = profile.read() if profile.manifest_file.exists() else _first_manifest(profile)
    _check_not_pnpms(profile, manifest)
    version = runtime.users_version(home)
    if version:
        runtime.check_version(version)

    renewed, is_new_home = profile.name in home.profiles_with_us(), not home.root.exists()
    for folder in (profile.folder / _SOURCE, profile.our_package):
        bundle.copy_to(folder)
    bundles = manifest["dsh"]["profile"]["bundles"]
    if was_off := PACKAGE not in bundles:
        bundles.append(PACKAGE)
    manifest.setdefault("dependencies", {})[PACKAGE] = _DEPENDENCY
    profile.write(manifest)
    home.record()

    yield Text(
        f"{'Upgraded' if renewed else 'Installed'} in {profile.folder}. "
        f"Start or restart DSH: dsh --profile {profile.name}",
        f"已在 {profile.folder} 中{'升级' if renewed else '安装'}。"
        f"请启动或重启 DSH：dsh --profile {profile.name}",
    )
    if is_new_home:
        yield Text(
            f"{home.root} did not exist, so this is a new DSH home.",
            f"{home.root} 原本不存在，已新建此 DSH 主目录。",
        )
    if renewed and was_off:
        yield Text(
            "It was switched off in Plugins, and is on again.", "它原先在“插件”中被停用，现已重新启用。"
        )
    if not renewed:
        yield Text(
            "DSH's settings are unchanged. Its live reload of plugins (client-hmr) leaves room for four "
            "browser tabs; docs/install.md tells how to have more.",
            "DSH 的设置保持不变。其插件热重载（client-hmr）使浏览器最多只能打开四个标签页，"
            "解除方法见 docs/install.md。",
        )
    if not version:
        yield runtime.UNKNOWN
    yield from (notice.as_line() for notice in rivals(profile.bundles(), profile.name))


def uninstall(profile: Profile) -> Iterator[Text]:
    home = profile.home
    manifest = profile.read() if profile.manifest_file.exists() else profile.stock_manifest()
    _check_not_pnpms(profile, manifest)
    copies = (profile.our_package, profile.folder / _SOURCE)
    bundles = manifest["dsh"]["profile"]["bundles"]
    if PACKAGE not in bundles and not any(folder.exists() for folder in copies):
        yield Text(
            f"dsh-atelier is not installed in {profile.folder}.", f"{profile.folder} 中未安装 dsh-atelier。"
        )
        return

    bundles[:] = [name for name in bundles if name != PACKAGE]
    manifest.get("dependencies", {}).pop(PACKAGE, None)
    profile.write(manifest)
    for folder in copies:
        files.remove(folder)
    if not installed_in(home):
        home.forget()

    yield Text(
        f"Removed from {profile.folder}. Restart DSH. Your task spaces, temporary chats, experts and "
        f"settings stay in {home.root}, and installing again brings them back.",
        f"已从 {profile.folder} 中移除，请重启 DSH。任务空间、临时对话、专家和设置仍保留在 {home.root} 中，"
        "重新安装即可恢复。",
    )
    yield Text(
        f"Task spaces stay in {home.worktrees} as ordinary git worktrees. Their conversations are no longer "
        "confined: they can write the main checkout.",
        f"任务空间作为普通的 git worktree 保留在 {home.worktrees} 中。其对话不再受限，可以写入主检出。",
    )
    yield Text(
        f"Temporary chats keep their transcripts, and their folders in {home.scratch}. "
        "Their preset is gone, so they cannot be continued until you install again.",
        f"临时对话的记录仍在，其文件夹保留在 {home.scratch} 中。由于预设已移除，重新安装前无法继续这些对话。",
    )


def _first_manifest(profile: Profile) -> Manifest:
    """DSH makes its web profile at the first start, which may be yet to come."""
    home, names = profile.home, [one.name for one in profiles_of(profile.home)]
    if names == [PROFILE]:
        raise AtelierError(
            f"{home.root} is the launcher's own home, which needs no install. "
            "Run dsh-atelier, or set DSH_HOME to your DSH's home.",
            f"{home.root} 是启动器自己的主目录，无需安装。"
            "请直接运行 dsh-atelier，或将 DSH_HOME 设为你的 DSH 的主目录。",
        )
    if not (home.root.is_dir() or Home.from_environment()):
        raise NotFoundError(
            f"There is no DSH at {home.root}. Set DSH_HOME to its home, "
            "or run dsh-atelier, which brings its own DSH and needs no install.",
            f"{home.root} 中没有 DSH。请将 DSH_HOME 设为其主目录；"
            "或直接运行 dsh-atelier，它自带 DSH，无需安装。",
        )
    if profile.name != "web":
        known = ", ".join(sorted({"web", *names} - {PROFILE, "desktop"}))
        raise NotFoundError(
            f"{home.root} has no profile {profile.name}. Choose from: {known}.",
            f"{home.root} 中没有 profile {profile.name}，可选：{known}。",
        )
    return profile.stock_manifest()


def _check_not_pnpms(profile: Profile, manifest: Manifest) -> None:
    if (source := manifest.get("dependencies", {}).get(PACKAGE, _DEPENDENCY)) != _DEPENDENCY:
        command = f"dsh plugin --profile {profile.name}"
        raise AtelierError(
            f"DSH itself installed dsh-atelier here, from {source}. "
            f"Use `{command} update {PACKAGE}` or `{command} remove {PACKAGE}`.",
            f"此处的 dsh-atelier 由 DSH 从 {source} 安装。"
            f"请使用 `{command} update {PACKAGE}` 或 `{command} remove {PACKAGE}`。",
        )
