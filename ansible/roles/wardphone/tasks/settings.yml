---
# All of this goes to a folder that nothing reads until deploy/activate puts it in place.
- name: Look up the named hosts
  ansible.builtin.command:
    argv: "{{ ['getent'] + ([] if wardphone_dns_servers else ['--service=files']) + ['ahosts', item] }}"
  loop: "{{ wardphone_named | wardphone_names }}"
  register: wardphone_lookups
  changed_when: false
  failed_when: false

- name: Refuse a name that the box cannot look up
  ansible.builtin.fail:
    msg: The box cannot look up {{ item }}; correct it, set wardphone_dns_servers, or give its address.
  loop: "{{ wardphone_lookups.results | rejectattr('rc', 'eq', 0) | map(attribute='item') | list }}"

- name: Refuse a firewall that would lock this connection out
  ansible.builtin.assert:
    that: wardphone_reach.admins | wardphone_admits(wardphone_ssh[0])
    fail_msg: This connection comes from {{ wardphone_ssh[0] }}, which would be locked out; add it to wardphone_admin_networks.
    quiet: true
  when: wardphone_ssh | length > 0

- name: Make the folders
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    mode: "{{ item.mode }}"
  loop:
    - { path: "{{ wardphone_wanted }}", mode: "0755" }
    - { path: "{{ wardphone_wanted }}/secrets", mode: "0700" }

- name: Write the settings, the units' drop-ins and the firewall
  ansible.builtin.template:
    src: "{{ item.name }}.j2"
    dest: "{{ wardphone_wanted }}/{{ item.name }}"
    group: wardphone
    mode: "0640"
    validate: "{{ item.validate | default(omit) }}"
  loop:
    - name: wardphone.toml
    - name: service.conf
    - name: backup.conf
    - name: firewall.nft
      validate: /usr/sbin/nft --check --file %s

- name: Write the secrets
  ansible.builtin.copy:
    content: "{{ wardphone_credentials[item] | string }}"
    dest: "{{ wardphone_wanted }}/secrets/{{ item }}"
    mode: "0600"
  loop: "{{ wardphone_credentials | list }}"
  no_log: true
  diff: false

- name: Write the certificates
  ansible.builtin.copy:
    content: "{{ wardphone_certificates[item] }}"
    dest: "{{ wardphone_wanted }}/{{ item }}"
    mode: "0644"
  loop: "{{ wardphone_certificates | list }}"

- name: Sign a certificate for the panel, if it was given none
  ansible.builtin.command:
    cmd: >-
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=Wardphone
      -addext basicConstraints=critical,CA:FALSE -addext subjectAltName={{ wardphone_own_names | join(',') | quote }}
      -keyout {{ wardphone_wanted }}/secrets/panel.key
    creates: "{{ wardphone_wanted }}/panel.crt"
  vars:
    wardphone_own_names: >-
      {{ (([inventory_hostname] + wardphone_all_settings.admin.get('names', [])) | map('regex_replace', '^', 'DNS:') | list)
         + (wardphone_ssh[2:3] | map('regex_replace', '^', 'IP:') | list) }}
  register: wardphone_signed

- name: Keep that certificate # noqa: no-handler (the next task needs it)
  ansible.builtin.copy:
    content: "{{ wardphone_signed.stdout }}\n"
    dest: "{{ wardphone_wanted }}/panel.crt"
    mode: "0644"
  when: wardphone_signed is changed

- name: Find secrets that are no longer named
  ansible.builtin.find:
    paths: "{{ wardphone_wanted }}/secrets"
    excludes: "{{ wardphone_credential_names }}"
  register: wardphone_unwanted

- name: Remove them
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ wardphone_unwanted.files | map(attribute='path') | list }}"
