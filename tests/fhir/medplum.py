"""Medplum's real FHIR router, as a server for the tests."""

import shutil
import subprocess
import uuid
from pathlib import Path

import httpx
import pytest

from appliance.site.settings import load_settings


@pytest.fixture(scope="module")
def medplum(require):
    """Call it with resources for a new repository that holds them."""
    folder = load_settings(demo=True).cache_dir / "medplum"
    require(shutil.which("node") and (folder / "ready").exists(), f"run tests/fhir/install {folder}")
    command = ["node", Path(__file__).with_suffix(".mjs"), folder]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        httpx.Client(trust_env=False, timeout=60) as http,
    ):
        port = int(process.stdout.readline())
        yield lambda resources: Repository(http, f"http://127.0.0.1:{port}/{uuid.uuid4().hex}", resources)


class Repository:
    """Seen as staff see it, by the same methods as the fake server."""

    def __init__(self, http, url, resources):
        self._http, self.url = http, url
        for resource in resources:
            self.put(resource)

    def settings(self, **fhir):
        return {"outbound": {"hosts": ["127.0.0.1"]}, "fhir": {"url": self.url} | fhir}

    def put(self, resource):
        url = f"{self.url}/{resource['resourceType']}/{resource['id']}"
        return self._http.put(url, json=resource).raise_for_status().json()

    def get(self, reference):
        return self._http.get(f"{self.url}/{reference}").raise_for_status().json()

    def all(self, kind, status=None):
        params = {"_count": 1000} | ({"status": status} if status else {})
        bundle = self._http.get(f"{self.url}/{kind}", params=params).raise_for_status().json()
        return [entry["resource"] for entry in bundle.get("entry", ())]
