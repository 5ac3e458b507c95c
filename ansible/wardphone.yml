---
- name: Install or upgrade Wardphone
  hosts: wardphone
  become: true
  gather_facts: false # a bare box has no Python until the role has installed it
  serial: 1 # so the other boxes take the calls, and a failure stops the run
  roles:
    - wardphone
