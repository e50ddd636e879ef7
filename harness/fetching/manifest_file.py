"""Writing a folder's studies.yaml without losing what its user wrote there."""

from pathlib import Path

from ..cohorts.manifest import manifests_in
from ..files import write_atomically

_LAST_WRITTEN = ".studies.fetched"


def write_manifest(folder: Path, content: str) -> str | None:
    """Replace only what an earlier fetch wrote. Otherwise, return what to tell the user."""
    record, new = folder / _LAST_WRITTEN, content.encode()
    ours = {new, record.read_bytes()} if record.exists() else {new}
    existing = manifests_in(folder)
    edited = next((path for path in existing if path.read_bytes() not in ours), None)
    if edited is None:
        write_atomically(existing[0] if existing else folder / "studies.yaml", new)
        write_atomically(record, new)
        return None
    if record.exists() and record.read_bytes() == new:
        return f"Kept your {edited}."
    proposal = folder / "studies.fetched.yaml"
    write_atomically(proposal, new)
    return f"Kept your {edited}. Copy what you need into it from {proposal}."
