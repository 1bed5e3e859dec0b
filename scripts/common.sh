# shellcheck shell=bash
# Sourced by the other scripts: Debian packages, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

program_packages=(g++ cmake ninja-build libasio-dev libboost-dev libcli11-dev libenet-dev libfmt-dev
  libisal-dev libjs-chart.js libngtcp2-dev libpcap0.8-dev libxxhash-dev nlohmann-json3-dev)
# shellcheck disable=SC2034  # Used by the scripts that source this one.
test_packages=(chromium chromium-driver dpkg-dev file git golang-github-xtaci-kcp-dev golang-go
  libgmock-dev libgtest-dev librapidcheck-dev mono-mcs python3-jsonschema python3-pytest
  python3-pytest-xdist python3-selenium rustc tshark)

# Installs those of the packages that are missing.
need_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# configure DIRECTORY [CMAKE OPTION]...
configure() {
  local directory=$root/$1 generator=()
  shift
  need_packages "${program_packages[@]}"
  [[ -e $directory/CMakeCache.txt ]] || generator=(-G Ninja)
  [[ -e $directory/CMakeCache.txt && $# == 0 ]] || cmake -S "$root" -B "$directory" "${generator[@]}" "$@" >/dev/null
}

# build DIRECTORY [TARGET]...
build() {
  local directory=$root/$1
  shift
  cmake --build "$directory" --parallel "$(nproc)" --target "${@:-all}" >&2
}

build_program() {
  configure build
  build build squall
}
