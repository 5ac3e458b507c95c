---
# Copy this folder, and change every value. roles/wardphone/defaults/main.yml describes the variables.
wardphone:
  hosts:
    wardphone-1:
      ansible_host: 10.20.0.11
      extension: "6001"
    wardphone-2:
      ansible_host: 10.20.0.12
      extension: "6002"
  vars:
    ansible_user: root
    wardphone_bundle: /srv/bundles/wardphone.tar

    wardphone_settings:
      pbx:
        host: 10.20.0.5
        extension: "{{ extension }}"
      outbound:
        hosts: ["fhir.hospital.example:443"]
      fhir:
        url: https://fhir.hospital.example/r4
        client_id: wardphone
        key_id: wardphone-1
        private_key: fhir.key

    wardphone_admin_networks: [10.30.0.0/24]
    wardphone_media_networks: [10.21.0.0/16]
    wardphone_dns_servers: [10.0.0.53]
    wardphone_time_servers: [10.0.0.123]

    wardphone_database_key: "{{ vault_database_key }}"
    wardphone_pbx_password: "{{ vault_pbx_passwords[extension] }}"
    wardphone_admin_password: "{{ vault_admin_password }}"
    wardphone_secrets:
      fhir.key: "{{ vault_fhir_key }}"
