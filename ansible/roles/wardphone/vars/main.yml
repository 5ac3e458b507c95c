---
ansible_python_interpreter: /usr/bin/python3

wardphone_manifest: "{{ wardphone_manifest_file.stdout | from_json }}"
wardphone_box: "{{ dict(wardphone_probe.stdout | regex_findall('(?m)^([a-z]+)=([ -~]*)')) }}"
wardphone_release: /opt/wardphone/releases/{{ wardphone_manifest.release }}
wardphone_wanted: /opt/wardphone/wanted
wardphone_ssh: "{{ wardphone_connection.stdout | regex_findall('ssh=([ -~]*)') | first | split }}"

# The new release's command on the new settings, before either is in service.
wardphone_next: env RELEASE_DIR={{ wardphone_release }} SETTINGS_DIR={{ wardphone_wanted }} sh {{ wardphone_release }}/deploy/wardphone

wardphone_credentials: >-
  {{ wardphone_secrets | combine({
       'database.key': wardphone_database_key,
       'pbx.password': wardphone_pbx_password,
       'panel.key': wardphone_panel_key,
       'sip.key': wardphone_sip_key,
     }) | wardphone_given }}
wardphone_credential_names: "{{ (wardphone_credentials | list + ['panel.key']) | unique | sort }}"
wardphone_certificates: >-
  {{ {
       'panel.crt': wardphone_panel_certificate,
       'sip.crt': wardphone_sip_certificate,
       'sip-ca.crt': wardphone_sip_ca,
       'outbound-ca.crt': wardphone_outbound_ca,
     } | wardphone_given }}

# The firewall needs the ports, so the role states them and does not rely on the program's defaults.
wardphone_base_settings:
  admin:
    address: 0.0.0.0
    port: 8443
    tls_certificate: /etc/wardphone/panel.crt
  sip:
    port: 5060
    rtp_ports: [40000, 41999]
    certificate: "{{ '/etc/wardphone/sip.crt' if wardphone_sip_certificate else '' }}"
    ca_file: "{{ '/etc/wardphone/sip-ca.crt' if wardphone_sip_ca else '' }}"
  outbound:
    hosts: []
    ca_file: "{{ '/etc/wardphone/outbound-ca.crt' if wardphone_outbound_ca else '' }}"
wardphone_all_settings: "{{ wardphone_base_settings | combine(wardphone_settings, recursive=true) }}"

wardphone_named:
  pbx: "{{ wardphone_settings | wardphone_pbx_hosts }}"
  media: "{{ wardphone_media_networks }}"
  admins: "{{ wardphone_admin_networks }}"
  tools: "{{ wardphone_all_settings.outbound.hosts }}"
  dns: "{{ wardphone_dns_servers }}"
  time: "{{ wardphone_time_servers }}"
  others: "{{ wardphone_allowed_hosts }}"
wardphone_reach: "{{ wardphone_named | wardphone_resolved(wardphone_lookups.results) }}"
