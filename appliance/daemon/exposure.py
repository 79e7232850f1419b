"""All of a camera's settings that change its raw values, in words that differ when they do."""

from appliance.daemon.live.setup import CameraSetup


def exposure_in_words(setup: CameraSetup) -> str:
    basler = setup.settings.basler
    given = basler.model_dump(exclude={"region", "gige", "features"}, exclude_none=True)
    words = ("Exposure", "Gain", "Gamma", "BlackLevel", "Binning")
    given |= {key: each for key, each in sorted(basler.features.items()) if any(word in key for word in words)}
    told = ", ".join(f"{key} {each}" for key, each in given.items())
    return f"{setup.camera.spec.name} ({told or 'its own settings'})"
