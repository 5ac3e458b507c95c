"""The machine that runs Ansible. It has only what the bundle holds, an inventory and a vault."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

from appliance.bundle.archive import MANIFEST, SUMS, seal
from appliance.bundle.machine import this_machine
from appliance.site.settings import DEMO_SITE
from tests.deploy.box import ADMIN, BOX, LOG_SERVER, NAME_SERVER, PBX, run
from tests.pbx.asterisk import EXTENSION, PASSWORD, eventually

BIN = Path(sys.executable).parent
VAULT = {
    "vault_database_key": secrets.token_hex(32),
    "vault_pbx_password": PASSWORD,
    "vault_admin_password": "a fictional pass$phrase",
    "vault_sms_token": "a-fictional-sms-token",
}


class Controller:
    def __init__(self, folder, bundle, box):
        self.folder, self.log = folder, folder / "playbook.log"
        run("tar", "-xf", bundle, "-C", folder, "wardphone/ansible")
        shutil.copytree(
            DEMO_SITE, folder / "site", ignore=shutil.ignore_patterns("__*", "*.py", "patients.csv")
        )
        # Outside the demo, a site may not converse until its model has been evaluated.
        (folder / "site/flows/converse.yaml").unlink()
        profile = folder / "site/site.yaml"
        profile.write_text(profile.read_text().replace("  converse: converse\n", ""))
        self.variables = {
            "ansible_host": BOX,
            "ansible_user": "root",
            "ansible_ssh_common_args": " ".join(box.ssh_options),
            "ansible_pipelining": True,
            "wardphone_bundle": str(bundle),
            "wardphone_settings": {
                "pbx": {"host": PBX, "extension": EXTENSION},
                "outbound": {"hosts": ["scheduler.hospital.test:8001"]},
            },
            "wardphone_site": str(folder / "site"),
            "wardphone_admin_networks": [ADMIN],
            "wardphone_dns_servers": [NAME_SERVER],
            "wardphone_time_servers": [NAME_SERVER],
            "wardphone_allowed_hosts": [f"{LOG_SERVER}:8001"],
            "wardphone_database_key": "{{ vault_database_key }}",
            "wardphone_pbx_password": "{{ vault_pbx_password }}",
            "wardphone_admin_password": "{{ vault_admin_password }}",
            "wardphone_secrets": {"sms.token": "{{ vault_sms_token }}"},
        }
        (folder / "group_vars").mkdir()
        (folder / "group_vars/wardphone.yml").write_text(json.dumps(VAULT))
        (folder / "vault-password").write_text(secrets.token_hex())
        self._environment = os.environ | {
            "ANSIBLE_HOME": str(folder / "ansible-home"),
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(folder),
            "ANSIBLE_VAULT_PASSWORD_FILE": str(folder / "vault-password"),
            "LC_ALL": "C.UTF-8",
        }
        vault = folder / "group_vars/wardphone.yml"
        run(BIN / "ansible-vault", "encrypt", vault, env=self._environment, stdin=subprocess.DEVNULL)

    def play(self, **variables):
        with self.playing(**variables):
            pass
        return self

    @contextmanager
    def playing(self, **variables):
        inventory = self.folder / "hosts.json"
        inventory.write_text(json.dumps({"wardphone": {"hosts": {"box": self.variables | variables}}}))
        command = [
            BIN / "ansible-playbook",
            "-v",
            "--diff",
            "-i",
            inventory,
            "wardphone/ansible/wardphone.yml",
        ]
        with (
            self.log.open("w") as log,
            subprocess.Popen(
                command,
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            ) as self._playbook,
        ):
            yield
        assert not [secret for secret in VAULT.values() if secret in self.output]

    @contextmanager
    def paused_before_the_switch(self):
        def there():
            return "before any call is disturbed" in self.output or self._playbook.poll() is not None

        assert eventually(there, 1800)
        assert self._playbook.poll() is None, self.output[-3000:]
        os.killpg(self._playbook.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self._playbook.pid, signal.SIGCONT)

    @property
    def output(self):
        return self.log.read_text()

    @property
    def changed(self):
        """How many tasks changed something, in a run that passed."""
        assert self._playbook.returncode == 0, self.output[-6000:]
        return int(re.findall(r"changed=(\d+) +unreachable", self.output)[-1])

    @property
    def failure(self):
        assert self._playbook.returncode != 0, self.output[-3000:]
        return self.output[-6000:]


def next_release(bundle, folder, version, files):
    """The same bundle, with these files put into Wardphone's wheel."""
    folder.mkdir()
    run("tar", "-xf", bundle, "-C", folder)
    contents = folder / "wardphone"
    packages = json.loads((contents / MANIFEST).read_text())["packages"]
    (wheel,) = (contents / "wheels").glob("wardphone-*.whl")
    with zipfile.ZipFile(wheel) as old:
        members = {name: old.read(name) for name in old.namelist()} | files
    with zipfile.ZipFile(wheel, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    for name in (MANIFEST, SUMS):
        (contents / name).unlink()
    archive = seal(contents, version, this_machine(), packages, folder)
    shutil.rmtree(contents)
    return archive
