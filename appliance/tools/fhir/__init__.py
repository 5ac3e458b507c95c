"""The scheduler whose diary is the hospital's FHIR R4 server."""
