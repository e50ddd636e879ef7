"""The record of a result folder: what was asked for, what was planned, and the predictions.

predictions/latest.json               the request that the folder's report shows
predictions/requests/KEY.json         every request
predictions/plans/JOB-REPLICATE.json  a replicate's evaluations, and its test labels
predictions/fits/XX/KEY.json          one fit's predictions, or its failure
predictions/code/KEY/                 a request's copy of the user's plugins and configs

Plans and fits hold the numbers, so each opens with the SHA-256 of the rest of its file.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..core.records import FORMAT, Failed, Finished, FitRecord, PlanRecord, Request, plain_data
from ..errors import UserError
from ..files import write_atomically
from .migrations import STEPS

_SEALED_SINCE = 3  # the first format whose plans and fits have a checksum


class Damaged(NamedTuple):
    """A file that is there but cannot be used. Its work is done again."""

    reason: str


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def _root(self) -> Path:
        return self.folder / "predictions"

    @property
    def exists(self) -> bool:
        return (self._root / "requests").is_dir()

    def write_request(self, request: Request) -> None:
        self._write(self._root / "requests" / f"{request.key}.json", request)

    def code_folder(self, request: Request) -> Path:
        return self._root / "code" / request.key[:8]

    def write_code(self, request: Request, copies: Mapping[str, bytes]) -> None:
        for name, content in copies.items():
            write_atomically(self.code_folder(request) / name, content)

    def requests(self) -> list[Request]:
        """Those that can be read, the newest first."""
        paths = sorted(self._root.glob("requests/*.json"), key=lambda path: -path.stat().st_mtime)
        records = (self._read(path, "requests", Request) for path in paths)
        intact = [record for record in records if isinstance(record, Request)]
        return sorted(intact, key=lambda request: request.started, reverse=True)

    def request(self, key: str) -> Request:
        """The request whose key starts like this."""
        paths = [path for path in self._root.glob("requests/*.json") if path.stem.startswith(key)]
        if len(paths) != 1 or (request := self._request_at(paths[0])) is None:
            raise UserError(
                f"{self.folder} has no single run with the key {key!r}. `crossstudy report "
                f"{self.folder} --list` shows them."
            )
        return request

    def write_latest(self, request: Request) -> None:
        self._write(self._root / "latest.json", request)

    def latest(self) -> Request | None:
        """The request that the folder's report shows."""
        return self._request_at(self._root / "latest.json")

    def write_plan(self, job: str, replicate: int, plan: PlanRecord) -> None:
        self._write(self._root / "plans" / f"{job}-{replicate}.json", plan)

    def plan(self, job: str, replicate: int) -> PlanRecord | Damaged | None:
        path = self._root / "plans" / f"{job}-{replicate}.json"
        plan: PlanRecord | Damaged | None = self._read(path, "plans", PlanRecord)
        return plan

    def started_replicates(self) -> Mapping[str, set[int]]:
        """For each job's key, the replicates that have a plan."""
        started = defaultdict(set)
        for path in self._root.glob("plans/*-*.json"):
            job, _, replicate = path.stem.partition("-")
            if replicate.isdecimal():
                started[job].add(int(replicate))
        return started

    def write_fit(self, key: str, record: FitRecord) -> None:
        # Another run on this folder may have succeeded where this one failed.
        if not (isinstance(record, Failed) and self.is_done(key)):
            self._write(self._fit_path(key), record)

    def fit(self, key: str, sizes: Mapping[str, int]) -> FitRecord | Damaged | None:
        """`sizes` says how many samples of each test study it must answer for."""
        record: FitRecord | Damaged | None = self._read(self._fit_path(key), "fits", FitRecord)
        if isinstance(record, Finished) and not record.covers(sizes):
            return Damaged("it lacks some test samples")
        return record

    def is_done(self, key: str, sizes: Mapping[str, int] | None = None) -> bool:
        return isinstance(self.fit(key, sizes or {}), Finished)

    def has_tried_all(self, request: Request) -> bool:
        """Whether each of a request's fits has ended, well or badly."""
        for job in (*request.jobs, *request.null_jobs):
            for replicate in job.replicates:
                plan = self.plan(job.key, replicate)
                if not isinstance(plan, PlanRecord):
                    return False
                if not all(self._fit_path(fit.key).exists() for fit in plan.fits):
                    return False
        return not request.is_open

    def _fit_path(self, key: str) -> Path:
        return self._root / "fits" / key[:2] / f"{key}.json"

    def _request_at(self, path: Path) -> Request | None:
        request: Request | Damaged | None = self._read(path, "requests", Request)
        if isinstance(request, Damaged):
            raise UserError(
                f"{path} is damaged ({request.reason}). Repeat its `crossstudy run`, or choose "
                f"another request from `crossstudy report {self.folder} --list`."
            )
        return request

    def _write(self, path: Path, record: msgspec.Struct) -> None:
        content = json.dumps({"format": FORMAT, **plain_data(record)}).encode()
        write_atomically(path, content if isinstance(record, Request) else _sealed(content))

    def _read(self, path: Path, kind: str, record_type: Any) -> Any:
        """The record, `Damaged`, or None if there is no such file."""
        if not path.is_file():
            return None
        try:
            content = json.loads(stored := path.read_bytes().strip())
            version = int(content.pop("format"))
            if _SEALED_SINCE <= version <= FORMAT and kind != "requests" and not _is_intact(stored):
                return Damaged("it does not match its checksum")
            if 1 <= version <= FORMAT:
                for older in range(version, FORMAT):
                    content = STEPS[kind].get(older, dict)(content)
                return msgspec.convert(content, record_type)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return Damaged(f"it lacks {error}" if isinstance(error, KeyError) else str(error))
        if version < 1:
            return Damaged(f"there is no format {version}")
        raise UserError(f"{path} was written by a newer crossstudy. Upgrade to read it.")


def _sealed(content: bytes) -> bytes:
    return b'{"sha256": "%s", %s' % (hashlib.sha256(content).hexdigest().encode(), content[1:])


def _is_intact(stored: bytes) -> bool:
    return stored == _sealed(b"{" + stored.partition(b", ")[2])
