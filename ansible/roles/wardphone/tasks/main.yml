---
- name: Check the variables, and the box against the bundle
  ansible.builtin.import_tasks: check.yml

- name: Install the release beside the one in service
  ansible.builtin.import_tasks: install.yml

- name: Prepare the settings, secrets and firewall
  ansible.builtin.import_tasks: settings.yml

- name: Prepare the site
  ansible.builtin.import_tasks: site.yml

# A unit of its own, so that a lost connection cannot leave the box halfway.
- name: Drain, back up, switch, and roll back if calls cannot be taken
  ansible.builtin.command: >-
    systemd-run --quiet --wait --collect --unit=wardphone-activate
    --property=StandardOutput=truncate:/opt/wardphone/activate.log
    /bin/sh {{ wardphone_release }}/deploy/activate {{ wardphone_ready_within | int }}
  register: wardphone_activation
  changed_when: false
  failed_when: false

- name: Read how that went
  ansible.builtin.command: cat /opt/wardphone/activate.log
  register: wardphone_outcome
  changed_when: not wardphone_outcome.stdout.startswith('Nothing to do')

- name: Add the first admin
  ansible.builtin.import_tasks: admin.yml
  when: "'Rolled back' not in wardphone_outcome.stdout"

- name: Stop here unless calls can be taken
  ansible.builtin.assert:
    that: wardphone_activation.rc == 0
    fail_msg: "{{ wardphone_outcome.stdout_lines + wardphone_activation.stderr_lines }}"
    success_msg: "{{ wardphone_outcome.stdout_lines }}"
