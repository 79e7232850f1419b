"""A camera with its settings and its flat field, which outlast a restart."""

import time

from appliance.daemon.pictures import as_png
from appliance.errors import ConflictError
from appliance.imaging.flat_field import FlatField
from appliance.imaging.frame import Frame
from appliance.imaging.reading import open_image
from appliance.pipeline.result import Json
from appliance.sources.camera import Camera, CameraSpec
from appliance.store.cameras import load_camera, save_camera
from appliance.store.database import Writer, reading

FRAME_WAIT_S = 5.0
FLAT_FRAMES, FLAT_GAP_S = 5, 0.2  # apart, so that what lies on a slide being moved drops out


class CameraSetup:
    def __init__(self, spec: CameraSpec, writer: Writer) -> None:
        self._writer = writer
        with reading(writer.folder) as db:
            self.settings, self._png = load_camera(db, spec.name)
        self.flat_field = FlatField(open_image(self._png).frame(0).pixels) if self._png else None
        self.camera = Camera(spec, self.settings.basler)

    def change(self, values: Json) -> None:
        """`values` are checked ones, of `LiveSettings`."""
        with self._writer.transaction() as db:
            settings = self.settings.model_copy(update=values)
            self.camera.configure(settings.basler)
            # Over another part of the sensor, it would paint out cells where there is no dust.
            still_fits = settings.basler.region == self.settings.basler.region
            flat_field, png = (self.flat_field, self._png) if still_fits else (None, None)
            save_camera(db, self.camera.spec.name, settings, png)
            self.settings, self.flat_field, self._png = settings, flat_field, png

    def measure_flat_field(self) -> None:
        frames = []
        for _ in range(FLAT_FRAMES):
            frames.append(self.raw_frame())
            time.sleep(FLAT_GAP_S)
        self.use_flat_field(FlatField.measure(frames))

    def use_flat_field(self, flat_field: FlatField | None) -> None:
        png = as_png(Frame(flat_field.reference)) if flat_field else None
        with self._writer.transaction() as db:
            save_camera(db, self.camera.spec.name, self.settings, png)
            self.flat_field, self._png = flat_field, png

    def raw_frame(self) -> Frame:
        self.require_live()
        if shot := self.camera.next_frame(timeout_s=FRAME_WAIT_S):
            return shot.frame
        raise ConflictError("the camera sent no frame")

    def require_live(self) -> None:
        status = self.camera.status
        if status.state != "live":
            raise ConflictError(f"the camera is {status.state}. {status.cause}")
