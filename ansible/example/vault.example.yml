---
# Put these in a vault with `ansible-vault create group_vars/wardphone/vault.yml`, beside hosts.yml.
vault_database_key: "" # from `openssl rand -hex 32`. Without it, no record or backup can be read
vault_admin_password: ""
vault_pbx_passwords:
  "6001": ""
  "6002": ""
vault_fhir_key: "" # PEM
