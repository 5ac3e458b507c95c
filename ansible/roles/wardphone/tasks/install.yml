---
- name: Install the bundle
  when: not wardphone_box.installed
  block:
    - name: Hash the bundle
      ansible.builtin.stat:
        path: "{{ wardphone_bundle | realpath }}"
        checksum_algorithm: sha256
        get_mime: false
      delegate_to: localhost
      become: false
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      register: wardphone_archive

    - name: Check its hash
      ansible.builtin.assert:
        that: wardphone_archive.stat.checksum == wardphone_bundle_sha256 | lower
        fail_msg: "{{ wardphone_bundle }} does not have the SHA-256 that it was made with; copy it again."
        quiet: true

    - name: Make a place for it
      ansible.builtin.raw: rm -rf {{ wardphone_release | quote }} && umask 022 && mkdir -p {{ wardphone_release | quote }}
      changed_when: true

    # Of the modules that send a file, only this one works on a box with no Python.
    - name: Send and unpack it
      ansible.builtin.script:
        cmd: "{{ wardphone_bundle | realpath | quote }}"
        executable: nice -n 19 ionice -c3 tar --extract --strip-components=1 --directory={{ wardphone_release | quote }} --file

    - name: Install its Debian packages and wheels
      ansible.builtin.raw: >-
        nice -n 19 ionice -c3 sh {{ wardphone_release | quote }}/deploy/install
        {{ wardphone_manifest.packages | map('quote') | join(' ') }}
      changed_when: true

- name: Add the service's user
  ansible.builtin.user:
    name: wardphone
    system: true
    home: /var/lib/wardphone
    create_home: false
    shell: /usr/sbin/nologin

- name: Give it the folders that it writes
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    owner: wardphone
    group: wardphone
    mode: "0700"
  loop:
    - /var/lib/wardphone
    - /var/backups/wardphone
    - "{{ wardphone_release }}/cache/phrases"
    - "{{ wardphone_release }}/cache/prefixes"

- name: Let it add the site's phrases to those of the bundle
  ansible.builtin.file:
    path: "{{ wardphone_release }}/cache/phrases"
    owner: wardphone
    recurse: true
    follow: false

- name: Point commands at the settings
  ansible.builtin.file:
    path: /var/lib/wardphone/wardphone.toml
    src: /etc/wardphone/wardphone.toml
    state: link
    force: true
    follow: false
