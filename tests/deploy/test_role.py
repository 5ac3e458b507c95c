"""How the role turns its variables into settings and rules."""

import json
import runpy
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from ansible.errors import AnsibleFilterError
from hypothesis import given
from hypothesis import strategies as st

from appliance.site.settings import Settings, load_settings

ANSIBLE = Path(__file__).parents[2] / "ansible"
filters = SimpleNamespace(**runpy.run_path(str(ANSIBLE / "roles/wardphone/filter_plugins/wardphone.py")))
texts = st.text(min_size=1)
values = texts | st.booleans() | st.integers(-9, 10**9) | st.floats(0, 1e9) | st.lists(texts)


@given(st.dictionaries(texts, values | st.dictionaries(texts, values, min_size=1)))
def test_any_settings_read_back_as_they_were_given(settings):
    assert tomllib.loads(filters.toml(settings)) == settings


def test_the_example_inventory_holds_valid_settings(tmp_path):
    inventory = yaml.safe_load((ANSIBLE / "example/hosts.yml").read_text())
    stated = json.loads(
        json.dumps(inventory["wardphone"]["vars"]["wardphone_settings"]).replace("{{ extension }}", "1")
    )
    stated["pbx"]["password"] = ""
    (tmp_path / "wardphone.toml").write_text(filters.toml(stated))
    assert load_settings(state_dir=tmp_path).fhir.private_key == "fhir.key"


def test_the_firewall_opens_the_ports_that_the_program_has_by_default():
    stated = yaml.safe_load((ANSIBLE / "roles/wardphone/vars/main.yml").read_text())[
        "wardphone_base_settings"
    ]
    sip = Settings.model_fields["sip"].default
    assert (stated["sip"]["port"], tuple(stated["sip"]["rtp_ports"])) == (sip.port, sip.rtp_ports)


def test_sip_goes_to_the_proxy_the_backup_and_a_trunks_peers():
    pbx = {"host": "domain.example", "proxy": "sbc.example:5070", "backup": "10.0.0.2"}
    assert filters.pbx_hosts({"pbx": pbx}) == ["sbc.example", "10.0.0.2"]
    assert filters.pbx_hosts({"trunk": {"peers": ["10.0.0.3:5080"]}}) == ["10.0.0.3"]


def test_names_addresses_and_networks_become_rules():
    named = {"tools": ["fhir.example:443", "[fd00::7]:8443", " 10.1.2.3/16 ", "fd00::/64", "10.0.0.7"]}
    assert filters.names(named) == ["fhir.example"]
    lookups = [{"item": "fhir.example", "stdout_lines": ["10.0.0.9 STREAM fhir.example", "10.0.0.9 DGRAM"]}]
    places = filters.resolved(named, lookups)["tools"]
    assert [tuple(place.values()) for place in places] == [
        ("10.0.0.7/32", "ip", None),
        ("10.0.0.9/32", "ip", 443),
        ("10.1.0.0/16", "ip", None),
        ("fd00::/64", "ip6", None),
        ("fd00::7/128", "ip6", 8443),
    ]
    assert filters.admits(places, "::ffff:10.1.9.9")
    assert not filters.admits(places, "10.2.0.1")


@pytest.mark.parametrize(
    "entry", ["", "10.0.0.256", "10.0.0.0/33", "a:0", "a:70000", "a b", "a; accept", "https://a"]
)
def test_an_entry_that_is_no_host_is_refused(entry):
    with pytest.raises(AnsibleFilterError, match="is not a host or network"):
        filters.names({"others": [entry]})


def test_one_entry_without_its_list_is_refused():
    with pytest.raises(AnsibleFilterError, match="is not a list"):
        filters.names({"admins": "10.0.0.0/8"})
