"""Where models lie on disk, and whether they are still as they were made."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from models import ModelError
from models.catalogue import DEFAULT_LANGUAGE, Profile, Role, models_for

RECEIPT = "receipt.json"


class ModelStore:
    """The models of one language."""

    def __init__(
        self,
        cache_dir: Path,
        overrides: Mapping[str, Path | None],
        language: str = DEFAULT_LANGUAGE,
        profile: Profile = "small",
    ) -> None:
        self.root = cache_dir / "models"
        self._language, self._overrides = language, overrides
        self.chosen = {r: model for r, model in models_for(language, profile).items() if not overrides.get(r)}

    def has(self, role: Role) -> bool:
        return role in self.chosen or bool(self._overrides.get(role))

    def folder(self, role: Role) -> Path:
        """The folder to load `role` from: the one that the user named, or else the catalogue's."""
        if named := self._overrides.get(role):
            if not named.is_dir():
                raise ModelError(f"models.{role} names {named}, which is not a folder; correct the setting.")
            return named
        if not self.has(role):
            raise ModelError(f"There is no {role} model for {self._language}; name one under [models].")
        if fault := self._fault(role, thorough=False):
            option = "" if self._language == DEFAULT_LANGUAGE else f" --language {self._language}"
            raise ModelError(
                f"The {role} model in {self.place(role)} is {fault}; run `wardphone setup{option}`."
            )
        return self.place(role)

    def place(self, role: Role) -> Path:
        return self._overrides.get(role) or self.root / self.chosen[role].name

    def wanted(self, thorough: bool = False) -> list[Role]:
        """The roles to fetch. Only a thorough look hashes files whose size and time are unchanged."""
        return [role for role in self.chosen if self._fault(role, thorough)]

    def _fault(self, role: Role, thorough: bool) -> str | None:
        folder = self.place(role)
        try:
            for name, (stamp, digest) in json.loads((folder / RECEIPT).read_text()).items():
                if (thorough or _stamp(folder / name) != stamp) and sha256(folder / name) != digest:
                    return f"damaged ({name} has changed)"
        except FileNotFoundError:
            return "missing"
        except (OSError, ValueError):
            return "unreadable"
        return None


def write_receipt(folder: Path) -> None:
    receipt = {file.name: (_stamp(file), sha256(file)) for file in folder.iterdir()}
    (folder / RECEIPT).write_text(json.dumps(receipt))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def only_file(folder: Path, pattern: str) -> Path:
    found = sorted(folder.glob(pattern))
    if len(found) != 1:
        raise ModelError(f"{folder} holds {len(found)} files like {pattern}; it must hold exactly one.")
    return found[0]


@contextmanager
def loading(folder: Path, kind: str) -> Iterator[None]:
    """Turns whatever a model library raises about a bad file into one line."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # noqa: BLE001 (each library raises its own kinds)
        cause = " ".join(str(error).split())[:160]
        raise ModelError(f"{folder} does not hold a usable {kind} ({cause}); replace its files.") from None


def onnx_session(model: Path | bytes, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # An idle pool that spins takes the core that another model is about to need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
