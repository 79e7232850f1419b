"""Adding, downloading and removing a model, in a browser."""

import cv2
from playwright.sync_api import expect

from tests.teach.importing import graphs


def test_a_model_is_added_used_downloaded_and_removed_once_out_of_use(rig, visit, scopeside, tmp_path, monkeypatch):
    graphs.open_the_cage(monkeypatch)
    network = graphs.written(tmp_path, graphs.threshold(), None)
    (card := tmp_path / "card.toml").write_text(graphs.CLASS_MAP + 'labels = "Nucleus"  # µ', encoding="utf-16")
    page = visit("models?assay=nuclei")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Add a model…").click()
    dialog.get_by_label("ONNX file, bioimage.io").set_input_files(network)
    dialog.get_by_label("Its card").set_input_files(card)
    dialog.get_by_label("Name of the method").fill("bright")
    dialog.get_by_role("button", name="Add").click()
    method = page.get_by_role("article", name="bright")
    expect(method).to_contain_text("Finds objects")
    with page.expect_download() as downloaded:
        method.get_by_role("button", name="Download").click()
    assert downloaded.value.path().read_bytes() == (rig.station.folder.taught / "nuclei/bright.onnx").read_bytes()

    def removal():
        return scopeside("models", "remove", "bright", "--data", rig.station.folder.root).stderr

    assert rig.api.post("/assays/nuclei/promote", json={"method": "bright"}).status_code == 409
    rig.post("/assays/nuclei/promote", method="bright", override="To try it")
    sample = rig.post("/samples", name="Dish", assay="nuclei")["id"]
    content = cv2.imencode(".png", graphs.picture([(30, 30), (70, 60)], 100, 100))[1].tobytes()
    assert rig.upload("a.png", content, sample=sample)["summary"]["count"] == 2
    assert rig.api.delete("/assays/nuclei/models/bright").status_code == 409
    assert "in use as the default of nuclei" in removal()
    rig.post("/assays/nuclei/go-back", leaving="bright")
    assert "samples that are not signed, such as Dish" in removal()
    rig.change(f"/samples/{sample}", "sign", by="Ada")

    page.set_viewport_size({"width": 360, "height": 700})
    method.get_by_role("button", name="Remove…").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    dialog.get_by_role("button", name="Remove").click()
    expect(method).to_have_count(0)
    assert [each["method"] for each in rig.results()] == ["bright"]
