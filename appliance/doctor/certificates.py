"""Whether each certificate can be read, fits its key, and is in date."""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509

from appliance.doctor.findings import Finding, Findings
from appliance.doctor.subject import Subject

NOTICE = timedelta(days=30)


def check(subject: Subject) -> Findings:
    sip, admin = subject.settings.sip, subject.settings.admin
    named = {
        "sip.ca_file": (sip.ca_file, None),
        "sip.certificate": (sip.certificate, sip.private_key),
        "admin.tls_certificate": (admin.tls_certificate, admin.tls_key),
        "outbound.ca_file": (subject.settings.outbound.ca_file, None),
    }
    findings = [_file(setting, path, key) for setting, (path, key) in named.items() if path]
    yield from findings or [Finding("ok", "The settings name none.")]


def in_date(name: str, certificate: x509.Certificate) -> Finding:
    now, start, end = datetime.now(UTC), certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if now < start:
        return Finding("fault", f"{name} is not valid until {start:%Y-%m-%d}; check this machine's clock.")
    if now > end:
        return Finding("fault", f"{name} expired on {end:%Y-%m-%d}; renew it.")
    if end - now < NOTICE:
        return Finding("warning", f"{name} expires on {end:%Y-%m-%d}; renew it before then.")
    return Finding("ok", f"{name} is valid until {end:%Y-%m-%d}.")


def _file(setting: str, path: Path, key: Path | None) -> Finding:
    name = f"{setting} ({path})"
    try:
        certificates = x509.load_pem_x509_certificates(path.read_bytes())
        if key:
            key.open("rb").close()  # OpenSSL does not say which file it could not read
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, key, password="")
    except ssl.SSLError:
        return Finding("fault", f"{key} is not the key of {name}; give its own, as PEM with no passphrase.")
    except OSError as error:
        return Finding("fault", f"{error.filename}: {error.strerror}; {setting} needs it.")
    except ValueError:
        return Finding("fault", f"{name} is not a PEM certificate; convert it with `openssl x509`.")
    # A chain needs its every link, but of several authorities one will do.
    return in_date(name, (min if key else max)(certificates, key=lambda each: each.not_valid_after_utc))
