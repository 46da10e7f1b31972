# shellcheck shell=bash
# What the project's scripts install things with. Each function is quick if there is nothing to do.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tailrace

say() { printf 'dev: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here, so assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || say "some package lists are stale; trying all the same"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_from_conda FOLDER PROGRAM PACKAGE...
# Makes sure of $cache/FOLDER/bin/PROGRAM.
install_from_conda() {
  local prefix=$cache/$1 installer
  # The installers write this record last, so one that was interrupted leaves it missing or empty.
  [[ -s $prefix/conda-meta/history && -x $prefix/bin/$2 ]] && return
  installer=$(type -P micromamba mamba conda | head -n 1) || true
  [[ $installer ]] ||
    die "$1 comes from conda-forge, but none of micromamba, mamba and conda is in PATH.
     Install one of them (micromamba is a single file and needs no root), then run this again."
  say "installing $1 into $prefix"
  rm -rf "$prefix"
  "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:3}" >&2
}

# install_jars FOLDER POM [MAVEN OPTION]...
# Fills $cache/FOLDER with the jars that the project file names.
install_jars() {
  local jars=$cache/$1 wanted
  wanted=$(cat "$2" && echo "${@:3}")
  [[ -f $jars/wanted && $(<"$jars/wanted") == "$wanted" ]] && return
  say "installing jars into $jars"
  rm -rf "$jars"
  mvn --quiet --batch-mode --file "${@:2}" dependency:copy-dependencies -DoutputDirectory="$jars" >&2 &&
    echo "$wanted" >"$jars/wanted"
}
