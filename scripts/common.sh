# shellcheck shell=bash
# What the scripts beside this file share: the package lists and the build steps.
# Everything here writes to standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

boost_package() {
  # Debian's Boost packages conflict with each other, so one that is already there stays.
  if [[ -e /usr/include/boost/version.hpp ]]; then
    return
  elif grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    echo libboost1.81-dev
  else
    echo libboost-dev
  fi
}

packages_for() {
  echo g++ make cmake ninja-build libmpfr-dev libgmp-dev libfmt-dev libcli11-dev nlohmann-json3-dev \
    libxxhash-dev zlib1g-dev libminizip-dev libhdf5-dev libaec-dev libpcre2-dev \
    libmatio-dev libnetcdf-dev liblzf1 \
    libtomlplusplus-dev libdw-dev libbz2-dev "$(boost_package)"
  if [[ $1 == package || $1 == lint ]]; then
    echo dpkg-dev file
  fi
  if [[ $1 == program || $1 == package ]]; then
    return
  fi
  echo libgtest-dev libgmock-dev pocl-opencl-icd ocl-icd-libopencl1 openmpi-bin clang \
    g++-aarch64-linux-gnu qemu-user zsh fish mandoc opencl-c-headers libopenmpi-dev \
    gfortran pkgconf patch locales musl-tools libxml2-utils
  # Ubuntu has Chromium only as a snap. Without it, the tests of the pages skip.
  if grep -qsx ID=debian /etc/os-release; then
    echo chromium
  fi
  echo python3-numpy python3-venv
  if [[ $1 == fuzz ]]; then
    echo clang-19 libclang-rt-19-dev llvm-19
  fi
  if [[ $1 == lint ]]; then
    echo clang-format-19 clang-tidy-19 shellcheck git eslint node-typescript
  fi
}

# install_packages program|package|tests|fuzz|lint
install_packages() {
  local package missing=() as_root=()
  # Elsewhere than on Debian and Ubuntu, CMake names what is missing.
  command -v dpkg-query >/dev/null || return 0
  for package in $(packages_for "$1"); do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One source that cannot be reached is no reason not to try the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$root/$1 first_time=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    if command -v ninja >/dev/null; then first_time+=(-G Ninja); fi
    if command -v ccache >/dev/null; then first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
} >&2

# build FOLDER [TARGET]. Says nothing if all is up to date.
build() {
  local idle='Re-checking globbed directories|no work to do|Built target'
  # The lock lets several runs start at once.
  flock "$root/$1" cmake --build "$root/$1" --parallel "$(nproc)" --target "${2:-all}" |
    sed -u -E "/$idle/d"
} >&2 </dev/null
