---
- name: List the panel's users
  ansible.builtin.command: /usr/local/bin/wardphone user list
  register: wardphone_users
  changed_when: false

- name: Add the admin, if there are none
  ansible.builtin.command:
    argv: [/usr/local/bin/wardphone, user, add, --role, admin, --, "{{ wardphone_admin_name }}"]
    stdin: "{{ wardphone_admin_password }}"
  when: wardphone_users.stdout.startswith('No users')
  register: wardphone_admin
  changed_when: true
  failed_when: false
  no_log: true

- name: Say why the admin was refused
  ansible.builtin.fail:
    msg: "wardphone_admin_name or wardphone_admin_password: {{ wardphone_admin.stderr }}"
  when: wardphone_admin.rc | default(0) != 0
