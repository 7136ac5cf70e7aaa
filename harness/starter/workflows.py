"""The two GitHub Actions workflows, and what they install."""

import json
import re
import sys
from contextlib import suppress
from importlib import metadata
from urllib.parse import urlsplit

from harness.starter.template_files import fill

DISTRIBUTION = "pytest-floors"
REQUIREMENTS = "requirements-floors.txt"
TOKEN = "FLOORS_INSTALL_TOKEN"
FILL_IN = f"# FILL IN: replace this line with {DISTRIBUTION} @ git+https://HOST/PATH@COMMIT"

_INSTALL = f"""\
python -m venv .venv
.venv/bin/pip install -r {REQUIREMENTS}
if [ ! -x .venv/bin/harness ]; then
  echo "::error::Fill in the marked line of {REQUIREMENTS}"
  exit 1
fi"""
_CREDENTIAL = """
        # Only a private repository needs this secret. The job's own token reaches no other.
        env:
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: url.https://x-access-token:${{{{ secrets.{token} }}}}@{host}/.insteadOf
          GIT_CONFIG_VALUE_0: https://{host}/"""


def workflows(
    *,
    folder: str = ".",
    install: str = _INSTALL,
    checks: str = "",
    address: str | None = None,
    python: str = f"{sys.version_info.major}.{sys.version_info.minor}",
) -> dict[str, str]:
    """The workflows by path, for a project at `folder`. `install` must leave a .venv there."""
    indented = install.replace("\n", "\n" + " " * 10)
    setup = fill("setup.yml", install=indented, python=python).rstrip("\n")
    if address and address.startswith("git+"):
        setup += _CREDENTIAL.format(token=TOKEN, host=urlsplit(address).netloc)
    last = f"      - name: Run every offline check\n        run: {checks}\n" if checks else ""
    return {
        f".github/workflows/{name}": fill(name, folder=json.dumps(folder), setup=setup) + more
        for name, more in (("floors.yml", last), ("floors-buy.yml", ""))
    }


def installed_from() -> str | None:
    try:
        return address_in(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "")
    except metadata.PackageNotFoundError:
        return None


def address_in(direct_url: str) -> str | None:
    """What pip recorded of an install, if another machine could install from it too."""
    try:
        record = json.loads(direct_url)
        url = urlsplit(record["url"])
        git = record.get("vcs_info", {}).get("vcs") == "git"
        commit = record["vcs_info"]["commit_id"] if git else ""
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    # A query may be a signature, and a user name a token. Neither belongs in a committed file.
    if url.scheme not in (("https", "ssh") if git else ("https",)) or url.query:
        return None
    if not git and "archive_info" not in record:
        return None
    # A runner has no SSH key, so it takes the same repository over https.
    host = url.hostname if url.scheme == "ssh" else url.netloc.rpartition("@")[2]
    address = f"https://{host}{url.path}"
    address = f"git+{address}@{commit}" if git else address
    if record.get("subdirectory"):
        address += f"#subdirectory={record['subdirectory']}"
    return address if re.fullmatch(r"[!-~]+", address) else None


def requirements(address: str | None) -> str:
    line = f"{DISTRIBUTION} @ {address}" if address else FILL_IN
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(_versions().items()))
    return (
        f"# What the workflows install. Add any package that your kits import.\n{line}\n\n"
        f"# The versions behind the baseline. To upgrade, take them from `pip freeze`.\n{pins}"
    )


def _versions() -> dict[str, str]:
    """What is installed of all that the harness needs on every platform, directly or not."""
    found, names = {}, [DISTRIBUTION]
    for name in names:  # It grows.
        with suppress(metadata.PackageNotFoundError):
            about = metadata.metadata(name)
            # A local build, such as 2.0+cpu, is on no index.
            found[name] = about["Version"].partition("+")[0]
            needs = (need for need in about.get_all("Requires-Dist") or () if ";" not in need)
            plain = {re.split(r"[^\w.-]", need)[0].lower().replace("_", "-") for need in needs}
            names += plain - {*names}
    return {name: version for name, version in found.items() if name != DISTRIBUTION}
