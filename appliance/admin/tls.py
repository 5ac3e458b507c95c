"""The panel's certificate."""

import ssl

from cryptography import x509

from appliance.errors import Problem
from appliance.site.sections.admin import Admin


def server_context(admin: Admin) -> ssl.SSLContext | None:
    if not (admin.tls_certificate and admin.tls_key):
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    try:
        for path in (admin.tls_certificate, admin.tls_key):
            path.open("rb").close()  # OpenSSL does not say which it could not read
        context.load_cert_chain(admin.tls_certificate, admin.tls_key, password="")
    except ssl.SSLError:
        raise Problem(
            f"{admin.tls_certificate} and {admin.tls_key} are not a certificate and its key; "
            "give both as PEM, the key without a passphrase."
        ) from None
    except OSError as error:
        raise Problem(f"{error.filename}: {error.strerror}; the panel needs it for TLS.") from None
    return context


def host_names(admin: Admin) -> set[str]:
    """The names that the panel answers to."""
    names = ["localhost", *admin.names]
    if admin.tls_certificate:
        for extension in x509.load_pem_x509_certificate(admin.tls_certificate.read_bytes()).extensions:
            if isinstance(extension.value, x509.SubjectAlternativeName):
                names += extension.value.get_values_for_type(x509.DNSName)
    return {name.lower() for name in names}
