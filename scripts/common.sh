# shellcheck shell=bash
# Sourced by the other scripts: Debian packages, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

program_packages=(g++ cmake ninja-build libasio-dev libboost-dev libcli11-dev libenet-dev libfmt-dev
  libisal-dev libjs-chart.js libngtcp2-dev libpcap0.8-dev libpcre2-dev libseccomp-dev libxxhash-dev
  nlohmann-json3-dev)
# shellcheck disable=SC2034  # Used by the scripts that source this one.
test_packages=(chromium chromium-driver dpkg-dev file git golang-github-xtaci-kcp-dev golang-go
  libgmock-dev libgtest-dev librapidcheck-dev mono-mcs python3-jsonschema python3-pytest
  python3-pytest-xdist python3-selenium rustc tshark)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the packages that are missing. Where it cannot, it names them and goes on.
need_packages() {
  local missing=() offered=() package
  if ! command -v apt-get >/dev/null; then
    [[ -e $root/build/bin/squall ]] ||
      echo "This is not Debian or Ubuntu. Install what they call: $*; see docs/installing.md" >&2
    return 0
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  for package in "${missing[@]}"; do
    if LC_ALL=C apt-cache policy "$package" | grep 'Candidate: [0-9]' >/dev/null; then
      offered+=("$package")
    else
      echo "This system has no $package. Going on without it." >&2
    fi
  done
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${offered[@]}" >/dev/null
}

# debian_source PATH SHA256 prints a folder that holds that tarball of Debian's pool, unpacked.
debian_source() {
  local folder=$root/build-sources/${2:0:12} archive
  if [[ ! -d $folder ]]; then
    need_packages curl xz-utils
    # shellcheck disable=SC2016  # The fields are apt's.
    list_archives() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'; }
    [[ -n $(list_archives) ]] || as_root apt-get update -qq >&2
    archive=${DEBIAN_ARCHIVE:-$(list_archives | sed -n 1p)}
    : "${archive:?This is not Debian, so set it to the address of a mirror of Debian}"
    rm -rf "$folder.part"
    mkdir -p "$folder.part"
    curl --fail --silent --show-error --location --output "$folder.tar.xz" "${archive%/}/pool/main/$1" || return
    sha256sum --check --quiet <<<"$2  $folder.tar.xz" >&2 || return
    tar -xf "$folder.tar.xz" -C "$folder.part" --strip-components 1 --no-same-owner || return
    mv "$folder.part" "$folder"
  fi
  echo "$folder"
}

# Sets `pinned_libraries` to the CMake options for Debian 13's ENet and ngtcp2, built from source.
pin_libraries() {
  local enet ngtcp2
  enet=$(debian_source e/enet/enet_1.3.18+ds.orig.tar.xz \
    f1ba5f8aaf253cb19b9545031450bf74122f151435998259ca978808e9e4fec3)
  ngtcp2=$(debian_source n/ngtcp2/ngtcp2_1.11.0.orig.tar.xz \
    382c15bf66b630f26021631b25b7eb1feac42c67c1d6826189d61091dfaa4d09)
  # shellcheck disable=SC2034  # Used by the scripts that source this one.
  pinned_libraries=("-DSQUALL_ENET=$enet" "-DSQUALL_NGTCP2=$ngtcp2")
}

# Puts Emscripten and Node.js first on the path, with a linker that suits no other build.
# It installs the workbench's libraries too.
use_web_tools() {
  local tools=$root/build-web/tools
  if [[ ! -x $tools/bin/emcc ]] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge emscripten=4.0.9 'nodejs>=24' >&2
  fi
  PATH=$tools/bin:$PATH
  command -v emcc >/dev/null || {
    echo "The workbench needs micromamba, or else Emscripten 4 and Node.js 24; see docs/workbench.md" >&2
    exit 2
  }
  [[ $root/web/node_modules/.package-lock.json -nt $root/web/package-lock.json ]] ||
    npm --prefix "$root/web" ci --silent --ignore-scripts --no-audit >&2
}

# configure DIRECTORY [CMAKE OPTION]...
configure() {
  local directory=$root/$1 generator=()
  shift
  need_packages "${program_packages[@]}"
  [[ -e $directory/CMakeCache.txt ]] || generator=(-G Ninja)
  # A library that was missing may be there by now.
  if (($# > 0)) || [[ ! -e $directory/build.ninja ]] || grep -qE '_(INCLUDE|LIBRARY)-NOTFOUND' "$directory/CMakeCache.txt"; then
    cmake -S "$root" -B "$directory" "${generator[@]}" "$@" >/dev/null
  fi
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

# choose_steps STEP... -- [NAMED]... sets `steps` to those that are named, or else to all.
choose_steps() {
  local step
  steps=()
  while [[ $1 != -- ]]; do steps+=("$1") && shift; done
  shift
  for step in "$@"; do
    [[ " ${steps[*]} " == *" $step "* ]] || { echo "No step is called $step. They are: ${steps[*]}" >&2; exit 2; }
  done
  (($# == 0)) || steps=("$@")
}

run_steps() {
  local step
  for step in "${steps[@]}"; do
    printf '\n== %s (at %d s)\n' "$step" "$SECONDS"
    "step_$step"
  done
  printf '\n== Done (at %d s)\n' "$SECONDS"
}
