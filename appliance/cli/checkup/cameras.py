"""The camera that is set, and those that are plugged in. None is searched for on the network."""

import logging
import os
import time
from pathlib import Path

from appliance.cli.checkup.finding import Finding, Findings, user_name
from appliance.daemon.health.problems import Trouble
from appliance.sources.camera import Camera, CameraSpec
from appliance.sources.camera.settings import BaslerSettings

USB, DEVICES = Path("/sys/bus/usb/devices"), Path("/dev")
USB_MEMORY = Path("/sys/module/usbcore/parameters/usbfs_memory_mb")
BASLER, MOTIC = "2676", "232f"
LEAST_USB_MEMORY_MB = 64
PATIENCE_S = 45
_RULE = "Install systemd/69-scopeside-basler.rules, run `sudo usermod -aG plugdev {}` and plug it in again."


def check_camera(spec: CameraSpec | None, settings: BaslerSettings, *, is_in_use: bool) -> Findings:
    if spec is None:
        yield Finding("ok", "camera", "none is set; pictures come from folders and uploads")
    elif is_in_use:
        yield Finding("ok", "camera", f"{spec.name} is left to the running daemon, and not opened")
    else:
        yield _tried(spec, settings)


def _tried(spec: CameraSpec, settings: BaslerSettings) -> Finding:
    logging.getLogger(Camera.__module__).addHandler(logging.NullHandler())  # the finding gives the cause
    deadline_s = time.monotonic() + PATIENCE_S
    with Camera(spec, settings) as camera:
        while not (shot := camera.next_frame(timeout_s=0.2)):
            cause = camera.status.cause
            if (cause and not Trouble("camera", spec.name, cause).is_expected) or time.monotonic() > deadline_s:
                return Finding("problem", "camera", f"{spec.name} gives no picture", cause)
    return Finding("ok", "camera", f"{spec.name} gives pictures of {shot.frame.width} x {shot.frame.height} pixels")


def check_plugged_in(spec: CameraSpec | None) -> Findings:
    """What is wrong with a camera that is not the one in use is only a warning."""
    for vendor_file in sorted(USB.glob("*/idVendor")):
        vendor = vendor_file.read_text().strip()
        if vendor == BASLER:
            yield from _check_basler(vendor_file.parent, is_used=spec is not None and spec.kind == "basler")
        elif vendor == MOTIC and spec is None:
            advice = "Most need Motic's software: watch the folder that it saves into."
            yield Finding("ok", "camera", "a Motic USB camera is plugged in", advice)
    for device in sorted(DEVICES.glob("video[0-9]*")):
        name = f"v4l2:{device.name.removeprefix('video')}"
        if spec and spec.name == name and not os.access(device, os.R_OK | os.W_OK):
            advice = f"Run: sudo usermod -aG video {user_name()}"
            yield Finding("problem", "permissions", f"{user_name()} may not open {device}", advice)


def _check_basler(entry: Path, *, is_used: bool) -> Findings:
    bus, number = (int((entry / name).read_text()) for name in ("busnum", "devnum"))
    if not os.access(DEVICES / f"bus/usb/{bus:03}/{number:03}", os.R_OK | os.W_OK):
        message = f"{user_name()} may not open the Basler camera that is plugged in"
        yield Finding("problem" if is_used else "warning", "permissions", message, _RULE.format(user_name()))
    elif not is_used:
        yield Finding("ok", "camera", "a Basler camera is plugged in", 'To use it, set camera = "basler".')
    if USB_MEMORY.exists() and 0 < int(USB_MEMORY.read_text()) < LEAST_USB_MEMORY_MB:  # 0 is no limit
        advice = "Add usbcore.usbfs_memory_mb=1000 to the kernel's command line."
        yield Finding("warning", "camera", "the kernel gives USB cameras little memory, so frames may be lost", advice)
