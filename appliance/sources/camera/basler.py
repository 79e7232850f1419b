"""Basler cameras, through pypylon."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pypylon import genicam, pylon

from appliance.imaging.frame import Array
from appliance.sources.camera.driver import READ_TIMEOUT_S, BadFrameError, CameraError, Command, Driver, Shot
from appliance.sources.camera.settings import BaslerSettings, Features

BUFFERS = 4
_UNPLUGGED = "The Basler camera was unplugged, or lost its power."
_PERMISSIONS = "this user lacks USB permissions: install the udev rule 69-scopeside-basler.rules and plug it in again"


class BaslerDriver(Driver):
    def __init__(self, camera: Any) -> None:
        self._camera = camera
        pixel_type = pylon.PixelTypeMapper.GetPylonPixelTypeByName(camera.PixelFormat.Value)
        is_mono, is_deep = pylon.IsMonoImage(pixel_type), pylon.BitDepth(pixel_type) > 8
        self._channels = () if is_mono else (3,)
        self._sample_type = np.uint16 if is_deep else np.uint8
        self._converter = pylon.ImageFormatConverter()
        self._converter.OutputBitAlignment.Value = "MsbAligned"
        self._converter.InconvertibleEdgeHandling.Value = "Extend"  # or a Bayer frame's last row and column are black
        self._converter.OutputPixelFormat = {
            (True, False): pylon.PixelType_Mono8,
            (True, True): pylon.PixelType_Mono16,
            (False, False): pylon.PixelType_RGB8packed,
            (False, True): pylon.PixelType_RGB16packed,
        }[is_mono, is_deep]

    def read(self) -> Shot:
        self._check_plugged_in()
        if not self._camera.IsGrabbing():
            self._camera.StartGrabbing(pylon.GrabStrategy_LatestImageOnly)
        with self._camera.RetrieveResult(int(READ_TIMEOUT_S * 1000), pylon.TimeoutHandling_Return) as grabbed:
            if not grabbed.IsValid():
                self._check_plugged_in()
                raise CameraError("The Basler camera sends no frames. It may be waiting for a trigger.")
            if not grabbed.GrabSucceeded():
                raise BadFrameError(
                    f"The Basler camera's frames arrive damaged ({grabbed.ErrorDescription.strip()}). "
                    "Try another cable or port, or raise usbcore.usbfs_memory_mb."
                )
            converted = self._converter.Convert(grabbed)
            pixels: Array = np.frombuffer(converted.GetBuffer(), self._sample_type)
            return Shot.of(pixels.reshape(grabbed.Height, grabbed.Width, *self._channels))

    def skip(self) -> None:
        self._camera.StopGrabbing()  # even frames that are dropped cost their transfer
        time.sleep(0.05)

    def obey(self, command: Command) -> None:
        assert isinstance(command, dict)
        _set(self._camera, command)

    def _check_plugged_in(self) -> None:
        if self._camera.IsCameraDeviceRemoved():
            raise CameraError(_UNPLUGGED)


@contextmanager
def open_basler(serial: str, settings: BaslerSettings) -> Iterator[Driver]:
    # One transport layer, never the factory's own search, which broadcasts for GigE cameras.
    name = "BaslerCamEmu" if os.environ.get("PYLON_CAMEMU") else "BaslerGigE" if settings.gige else "BaslerUsb"
    factory, camera = pylon.TlFactory.GetInstance(), pylon.InstantCamera()
    layer = factory.CreateTl(name)
    try:
        _open(camera, layer, _chosen(layer.EnumerateDevices(), serial))
        _configure(camera, settings)
        camera.MaxNumBuffer.Value = BUFFERS
        yield BaslerDriver(camera)
    except genicam.GenericException as error:
        cause = _UNPLUGGED if camera.IsCameraDeviceRemoved() else f"The Basler camera failed: {_plain(error)}"
        raise CameraError(cause) from None
    finally:
        camera.DestroyDevice()
        factory.ReleaseTl(layer)


def _chosen(devices: Any, serial: str) -> Any:
    by_serial = {device.GetSerialNumber(): device for device in devices}
    if not by_serial:
        raise CameraError(f"No Basler camera was found. Either it is unplugged, or {_PERMISSIONS}.")
    if serial in by_serial or (not serial and len(by_serial) == 1):
        return by_serial[serial or next(iter(by_serial))]
    # Never just the first: another microscope's camera has another pixel size.
    problem = f"No Basler camera has the serial number {serial}" if serial else "Several Basler cameras are plugged in"
    raise CameraError(f"{problem}. Choose from {', '.join(f'basler:{each}' for each in by_serial)}.")


def _open(camera: Any, layer: Any, device: Any) -> None:
    try:
        camera.Attach(layer.CreateDevice(device))
        camera.Open()
    except genicam.GenericException as error:
        raise CameraError(
            f"The Basler camera cannot be opened. Either it is in use by another program, such as pylon Viewer, "
            f"or {_PERMISSIONS}. pylon says: {_plain(error)}"
        ) from None


def _configure(camera: Any, settings: BaslerSettings) -> None:
    if settings.pixel_format:
        _set(camera, {"PixelFormat": settings.pixel_format})
    if settings.region:
        # The old offsets would limit the new size.
        _set(camera, {"OffsetX": 0, "OffsetY": 0})
        left, top, width, height = settings.region
        _set(camera, {"Width": width, "Height": height, "OffsetX": left, "OffsetY": top})
    # Not every model has the automatic modes.
    if settings.exposure_ms is not None:
        camera.ExposureAuto.TrySetValue("Off")
        _set(camera, {"ExposureTime": settings.exposure_ms * 1000})
    if settings.gain_db is not None:
        camera.GainAuto.TrySetValue("Off")
        _set(camera, {"Gain": settings.gain_db})
    if settings.white_balance:
        camera.BalanceWhiteAuto.TrySetValue("Off")
        for colour, ratio in zip(("Red", "Green", "Blue"), settings.white_balance, strict=True):
            _set(camera, {"BalanceRatioSelector": colour, "BalanceRatio": ratio})
    _set(camera, settings.features)


def _set(camera: Any, features: Features) -> None:
    """A value of None runs a command."""
    for name, value in features.items():
        feature = camera.GetNodeMap().GetNode(name)
        if not feature.IsWritable():
            raise CameraError(f"This Basler camera has no {name} that can be set.")
        try:
            if value is None:
                feature.Execute()
            else:
                feature.Value = value
        except (genicam.GenericException, TypeError, AttributeError) as error:
            raise CameraError(f"The Basler camera refuses {name} = {value}: {_plain(error)}") from None


def _plain(error: Exception) -> str:
    """Without the place in pylon's source."""
    return str(error).partition(" : ")[0]
