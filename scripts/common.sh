# What the scripts share. They run from any folder.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

have() { command -v "$1" >/dev/null 2>&1; }

if ! have cmake; then
  echo "par needs CMake 3.22 or later and a C++20 compiler. On Debian or Ubuntu: apt-get install cmake g++ make" >&2
  exit 1
fi
