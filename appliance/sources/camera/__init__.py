"""Cameras. `Camera` runs a driver in a process of its own and keeps the newest frame."""

from appliance.sources.camera.camera import Camera, CameraFrame, CameraStatus
from appliance.sources.camera.settings import BaslerSettings
from appliance.sources.camera.spec import CameraSpec, parse_spec

__all__ = ["BaslerSettings", "Camera", "CameraFrame", "CameraSpec", "CameraStatus", "parse_spec"]
