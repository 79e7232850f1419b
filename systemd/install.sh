#!/usr/bin/env bash
# Installs, upgrades or removes Scopeside as a service. docs/service.md describes it.
set -euo pipefail
umask 022

usage() {
    cat <<END
Usage: sudo $0 [--extras LIST] [--backup DIR | --no-backup]    install, or upgrade to this checkout
       sudo $0 remove                                          remove it, and keep data and settings

  --extras LIST   such as basler,formats, or none. An upgrade keeps the last choice.
  --backup DIR    where an upgrade puts its backup, in place of /var/backups/scopeside
  --no-backup     upgrade without one
END
}

here=$(cd "$(dirname "$0")" && pwd)
root=${DESTDIR:-} # a scratch folder, in the tests
program=$root/opt/scopeside
settings=$root/etc/scopeside/scopeside.toml
secrets=$root/etc/scopeside/secrets.env
unit=$root/etc/systemd/system/scopeside.service
rule=$root/etc/udev/rules.d/69-scopeside-basler.rules
link=$root/usr/local/bin/scopeside
inbox=$root/srv/scopeside/inbox
default_data=$root/var/lib/scopeside

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

as_daemon() { runuser -u scopeside -- env -C / XDG_DATA_HOME="${default_data%/*}" "$@"; }

own_folder() { # mode, path. One that exists stays as its owner made it.
    [[ -d $2 ]] && return
    install -d -m "$1" "$2"
    chown scopeside:scopeside "$2"
}

prepare_system() {
    getent group plugdev >/dev/null || groupadd --system plugdev
    getent passwd scopeside >/dev/null ||
        useradd --system --user-group --groups video,plugdev --home-dir /var/lib/scopeside --shell /usr/sbin/nologin scopeside
    own_folder 0700 "$default_data"
    if [[ ! -e $settings ]]; then
        own_folder 2775 "$inbox"
        own_folder 0755 "${inbox%/*}/results" # the settings' example of an output folder
        install -D -m 0640 "$here/scopeside.toml" "$settings"
        chown root:scopeside "$settings"
    fi
    [[ -e $secrets ]] || install -D -m 0600 "$here/secrets.env" "$secrets"
}

# Each version has an environment of its own, which is never moved, as its scripts hold its path.
build() {
    chmod 0755 "$new"
    "${PYTHON:-python3}" -m venv "$new" || fail "Python's venv is missing; on Debian it is in python3-venv"
    "$new/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$here/../constraints.txt" "${here%/*}${extras:+[$extras]}"
    echo "$extras" >"$new/extras"
    cp "$here/scopeside.service" "$here/${rule##*/}" "$new/"
    as_daemon "$new/bin/scopeside" --version
}

data_folder() {
    as_daemon "$new/bin/python" -c 'import pathlib, sys
from appliance.config.file import read_config
from appliance.errors import ScopesideError
try:
    print(read_config(pathlib.Path(sys.argv[1])).data or sys.argv[2])
except ScopesideError as error:
    sys.exit(str(error))' "$settings" "$default_data"
}

back_up() {
    own_folder 0700 "$backups"
    as_daemon "$new/bin/scopeside" backup "$backups" --data "$data" "${keep[@]}" ||
        fail "the backup failed. Name another place with --backup, or go without by --no-backup"
}

switch_to() {
    install -D -m 0644 "$1/scopeside.service" "$unit"
    install -D -m 0644 "$1/${rule##*/}" "$rule"
    ln -sfn "$1" "$program/next"
    mv -T "$program/next" "$program/current"
    mkdir -p "${link%/*}"
    ln -sfn "$program/current/bin/scopeside" "$link"
    sync
    systemctl daemon-reload
}

undo() {
    trap '' INT TERM HUP
    if [[ $stage == switched && -z $old ]]; then
        echo "Scopeside is installed, but did not start. See: journalctl -u scopeside" >&2
        return
    fi
    if [[ $stage == switched ]]; then
        echo "The new version did not start. See: journalctl -u scopeside" >&2
        systemctl stop scopeside || true
        switch_to "$old"
    fi
    rm -rf "$new"
    [[ -n $old ]] || return 0
    echo "The old version stays." >&2
    if [[ $stage != building ]] && ! systemctl start scopeside; then
        echo "It did not start. If the new version has converted the database, bring back the backup:" >&2
        echo "  sudo systemctl stop scopeside; sudo scopeside restore $backups --data $data --replace" >&2
        echo "  sudo systemctl start scopeside" >&2
    fi
}

install_or_upgrade() {
    "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Scopeside needs Python 3.11 or newer: sudo PYTHON=python3.11 $0"
    mkdir -p "$program/versions"
    exec 9<"$program"
    flock --nonblock 9 || fail "another installation is under way"
    old=$(readlink -e "$program/current" || true)
    [[ -n $extras || -z $old ]] || extras=$(<"$old/extras")
    [[ $extras != none ]] || extras=
    prepare_system

    stage=building
    new=$(realpath "$(mktemp -d "$program/versions/$(date +%Y%m%d)-XXXX")")
    trap undo EXIT
    trap 'exit 1' INT TERM HUP
    echo "Installing into $new. This takes a few minutes."
    build
    data=$(data_folder)

    stage=stopped
    [[ -z $old ]] || systemctl stop scopeside
    [[ -z $backups || ! -e $data/scopeside.db ]] || back_up

    stage=switched
    switch_to "$new"
    { udevadm control --reload && udevadm trigger --subsystem-match=usb --attr-match=idVendor=2676; } ||
        echo "udev was not reloaded, so a Basler camera works only after a reboot." >&2
    systemctl enable --quiet scopeside
    systemctl start scopeside # returns once the daemon says that it is ready
    trap - EXIT

    for version in "$program"/versions/*; do
        [[ $version -ef $new ]] || rm -rf "$version"
    done
    echo "Scopeside is running. Its settings are in $settings; unless they say otherwise, it is at"
    echo "http://127.0.0.1:8420/ and watches $inbox. To check it:"
    echo "  sudo -u scopeside scopeside doctor --config $settings"
}

remove() {
    [[ ! -e $unit ]] || systemctl disable --now --quiet scopeside
    rm -rf "$unit" "$rule" "$program"
    [[ $(readlink "$link") != "$program"/* ]] || rm "$link"
    systemctl daemon-reload
    udevadm control --reload || true
    echo "Scopeside is removed. Its data, its backups, its user and ${settings%/*} are kept."
}

action=install_or_upgrade extras='' backups=$root/var/backups/scopeside keep=(--keep 3)
while (($#)); do
    case $1 in
    install | upgrade) ;;
    remove) action=remove ;;
    --extras) extras=${2:?--extras takes a list} && shift ;;
    --backup) backups=$(realpath -m "${2:?--backup takes a folder}") keep=() && shift ;;
    --no-backup) backups= ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
    shift
done
[[ -n $root ]] || ((EUID == 0)) || fail "run it with sudo"
[[ -d $root/run/systemd/system ]] || fail "this system does not run systemd; start Scopeside with \`scopeside run\`"
"$action"
