---
- name: Check the variables
  ansible.builtin.assert:
    that: item.holds
    fail_msg: "{{ item.otherwise }}"
    quiet: true
  loop_control:
    label: "{{ item.name }}"
  loop:
    - name: bundle
      holds: "{{ wardphone_bundle is file }}"
      otherwise: wardphone_bundle is not a file here; name the archive that `wardphone bundle` made.
    - name: database key
      holds: "{{ wardphone_database_key | string | trim is match('[0-9a-fA-F]{64}$') }}"
      otherwise: wardphone_database_key is not 64 hex digits; make it once with `openssl rand -hex 32`.
    - name: PBX
      holds: "{{ wardphone_settings | wardphone_pbx_hosts | length > 0 }}"
      otherwise: wardphone_settings names no PBX; give it pbx.host and pbx.extension, or trunk.peers.
    - name: PBX password
      holds: "{{ 'pbx' not in wardphone_settings or wardphone_pbx_password | string | length > 0 }}"
      otherwise: wardphone_pbx_password is empty; set it from the vault.
    - name: no secrets in the settings
      holds: "{{ 'password' not in wardphone_settings.get('pbx', {}) }}"
      otherwise: wardphone_settings holds a secret; use wardphone_pbx_password.
    - name: names of secrets
      holds: "{{ wardphone_secrets | reject('match', '[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$') | list | length == 0 }}"
      otherwise: A name in wardphone_secrets is not a plain file name; use letters, digits, dots, dashes and underscores.
    - name: pairs
      holds: "{{ (not wardphone_panel_certificate) == (not wardphone_panel_key) and (not wardphone_sip_certificate) == (not wardphone_sip_key) }}"
      otherwise: A certificate is set without its key, or a key without its certificate; set both.
    - name: admins
      holds: "{{ wardphone_admin_networks | length > 0 }}"
      otherwise: wardphone_admin_networks is empty, so nobody could reach ssh or the panel; name their networks.
    - name: site
      holds: "{{ ((wardphone_site ~ '/site.yaml') is file) if wardphone_site else not wardphone_replace_site | bool }}"
      otherwise: wardphone_site is not a folder here with a site.yaml; name one, such as `wardphone init` makes.

- name: Read the bundle's manifest # noqa: command-instead-of-module (unarchive cannot print one member)
  ansible.builtin.command:
    argv: [tar, -xOf, "{{ wardphone_bundle | realpath }}", wardphone/manifest.json]
  delegate_to: localhost
  become: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  register: wardphone_manifest_file
  changed_when: false

- name: Look at the box
  ansible.builtin.raw: |
    . /etc/os-release; echo; echo debian=$VERSION_CODENAME; echo architecture=$(dpkg --print-architecture)
    echo features=$(grep -m1 -E '^(flags|Features)' /proc/cpuinfo)
    echo free=$(df --output=avail --block-size=1 /opt | tail -n1)
    echo installed=$(ls {{ wardphone_release | quote }}/installed 2>/dev/null)
    echo systemd=$(ls -d /run/systemd/system 2>/dev/null)
  register: wardphone_probe
  changed_when: false

- name: Look at this connection
  ansible.builtin.raw: echo ssh=$SSH_CONNECTION
  become: false
  register: wardphone_connection
  changed_when: false

- name: Check the box against the bundle
  ansible.builtin.assert:
    that: item.holds
    fail_msg: "{{ item.otherwise }}"
    quiet: true
  loop_control:
    label: "{{ item.name }}"
  vars:
    wardphone_lacking: "{{ wardphone_manifest.cpu_features | difference(wardphone_box.features | split) | sort }}"
    wardphone_space: "{{ 3 * wardphone_manifest.bytes }}"
  loop:
    - name: release and architecture
      holds: "{{ [wardphone_box.debian, wardphone_box.architecture] == [wardphone_manifest.debian, wardphone_manifest.architecture] }}"
      otherwise: >-
        The bundle is for Debian {{ wardphone_manifest.debian }} on {{ wardphone_manifest.architecture }}, and the box has
        {{ wardphone_box.debian }} on {{ wardphone_box.architecture }}; make the bundle on a machine like the box.
    - name: processor
      holds: "{{ wardphone_lacking | length == 0 }}"
      otherwise: >-
        The bundle's llama.cpp may use {{ wardphone_lacking | join(', ') }}, which the box's processor lacks;
        make the bundle on the same kind of processor, or an older one.
    - name: systemd
      holds: "{{ wardphone_box.systemd | length > 0 }}"
      otherwise: The box was not started by systemd; install systemd-sysv, and reboot.
    - name: space
      holds: "{{ wardphone_box.installed | length > 0 or wardphone_box.free | int > wardphone_space | int }}"
      otherwise: Installing needs {{ wardphone_space | int | filesizeformat }} free in /opt; make room.
