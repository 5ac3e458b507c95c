---
galaxy_info:
  role_name: wardphone
  namespace: wardphone
  author: The Wardphone project
  description: Installs and upgrades Wardphone from a bundle, on a Debian box with no internet
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  platforms:
    - name: Debian
      versions: [bookworm, trixie]
dependencies: []
