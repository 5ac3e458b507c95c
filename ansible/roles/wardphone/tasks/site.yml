---
- name: Look for the site's files
  ansible.builtin.stat:
    path: /var/lib/wardphone/site/site.yaml
    get_checksum: false
  register: wardphone_profile

- name: Start a site
  ansible.builtin.command: "{{ wardphone_next }} init"
  when: not wardphone_profile.stat.exists and not wardphone_site
  changed_when: true

- name: Copy the site
  when: wardphone_site | length > 0 and (wardphone_replace_site | bool or not wardphone_profile.stat.exists)
  block:
    - name: Send its files
      ansible.builtin.copy:
        src: "{{ wardphone_site | realpath }}/"
        dest: /var/lib/wardphone/site.draft/
        owner: wardphone
        group: wardphone
        mode: "0600"
        directory_mode: "0700"
      changed_when: false

    - name: Check them
      ansible.builtin.command: "{{ wardphone_next }} check /var/lib/wardphone/site.draft"
      changed_when: false

    - name: Check them with the release in service too, which reads them at once and after a rollback
      ansible.builtin.command:
        cmd: /usr/local/bin/wardphone check /var/lib/wardphone/site.draft
        removes: /usr/local/bin/wardphone
      changed_when: false

    # Whole, since files from two sites may not agree. Sounds that admins uploaded are carried over.
    - name: Put them in place, and keep what they replace as site.old
      ansible.builtin.shell:
        chdir: /var/lib/wardphone
        cmd: |
          set -e
          [ ! -d site/sounds ] || cp -a --update site/sounds site.draft/
          diff -rq site.draft site >/dev/null 2>&1 && exit
          [ ! -e site ] || { rm -rf site.old; mv site site.old; }
          mv site.draft site
          echo replaced
      register: wardphone_replaced
      changed_when: wardphone_replaced.stdout == 'replaced'
  always:
    - name: Clear the draft
      ansible.builtin.file:
        path: /var/lib/wardphone/site.draft
        state: absent
      changed_when: false

- name: Check the settings and the site with the new release, before any call is disturbed
  ansible.builtin.command: "{{ wardphone_next }} check"
  changed_when: false
