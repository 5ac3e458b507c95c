---
# The archive from `wardphone bundle`, on the machine that runs Ansible, and its SHA-256.
wardphone_bundle: ""
wardphone_bundle_sha256: "{{ lookup('ansible.builtin.file', wardphone_bundle ~ '.sha256').split() | first }}"

# The tables of wardphone.toml, without secrets or the places of keys and certificates.
wardphone_settings: {}

# Secrets, from Vault. Each becomes a systemd credential.
wardphone_database_key: "" # 64 hex digits
wardphone_pbx_password: ""
wardphone_secrets: {} # by the name that a tool or [fhir] gives

# The first admin, who is made only while the panel has no users.
wardphone_admin_name: admin
wardphone_admin_password: ""

# Certificates and keys, as PEM text. With none for the panel, the box signs one itself.
wardphone_panel_certificate: ""
wardphone_panel_key: ""
wardphone_sip_certificate: ""
wardphone_sip_key: ""
wardphone_sip_ca: "" # the authority of the PBX's certificate
wardphone_outbound_ca: "" # that of the scheduler's and the tools'

# A folder of site files on the machine that runs Ansible; by default, those of `wardphone init`.
# Admins edit them in the panel, so they are copied only to a box that has none, unless you ask.
wardphone_site: ""
wardphone_replace_site: false

# The firewall. It lets out the PBX and outbound.hosts from the settings, and these.
# Each entry is a name, an address or a network.
wardphone_admin_networks: [] # who may reach ssh and the panel, with /healthz and /metrics
wardphone_media_networks: [] # phones and gateways that exchange audio with us, and not through the PBX
wardphone_dns_servers: []
wardphone_time_servers: []
wardphone_allowed_hosts: [] # for the box's other software, such as a log server; each may end in :PORT

wardphone_ready_within: 180 # seconds in which a change must be able to take calls, or be rolled back
wardphone_backup_days: 14
