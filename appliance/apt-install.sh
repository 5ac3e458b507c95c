#!/bin/sh
# Installs those of the named Debian packages that are missing, and apt's lists if it has none.
set -eu
command -v dpkg-query >/dev/null || exit 0  # not Debian: a build's log will name what it lacks
missing=
for package in "$@"; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing="$missing $package"
done
[ -n "$missing" ] || [ -z "$(apt-get indextargets)" ] || exit 0

echo "To install with apt, as root:${missing:- its package lists}"
apt="env DEBIAN_FRONTEND=noninteractive apt-get -qq"
[ "$(id -u)" = 0 ] || apt="sudo $apt"
$apt update || true  # one dead source should not stop the install
[ -z "$missing" ] || $apt install --no-install-recommends $missing >/dev/null ||
    { echo "Packages are missing; as root, run: apt-get install$missing" >&2; exit 1; }
