"""Adding, downloading and removing a model, in a browser."""

from playwright.sync_api import expect

from tests.daemon.rig import encoded
from tests.teach.importing import graphs

SLOW_MS = 120_000  # a process of its own, on a busy machine


def test_a_model_is_added_used_downloaded_and_removed_once_it_is_out_of_use(rig, visit, scopeside, tmp_path):
    network = graphs.written(tmp_path, graphs.threshold(), None)
    (card := tmp_path / "card.toml").write_text(graphs.CLASS_MAP + 'labels = "Cell"  # µ', encoding="utf-16")
    page = visit("models")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Add a model…").click()
    dialog.get_by_label("ONNX file, bioimage.io").set_input_files(network)
    dialog.get_by_label("Its card").set_input_files(card)
    dialog.get_by_label("Name of the method").fill("bright")
    dialog.get_by_role("button", name="Add").click()
    method = page.get_by_role("article", name="bright")
    expect(method).to_contain_text("Finds objects", timeout=SLOW_MS)
    with page.expect_download() as downloaded:
        method.get_by_role("button", name="Download").click()
    assert (
        downloaded.value.path().read_bytes() == (rig.station.folder.taught / "hemocytometer/bright.onnx").read_bytes()
    )

    def removal():
        return scopeside("models", "remove", "bright", "--data", rig.station.folder.root).stderr

    assert rig.api.post("/assays/hemocytometer/promote", json={"method": "bright"}).status_code == 409
    rig.post("/assays/hemocytometer/promote", method="bright", override="To try it")
    assert rig.upload("a.png", encoded(5))["summary"]["count"] == 5
    assert rig.api.delete("/assays/hemocytometer/models/bright").status_code == 409
    assert "in use as the default of hemocytometer" in removal()
    rig.post("/assays/hemocytometer/go-back", leaving="bright")
    assert "remove it on its Models page" in removal()

    page.set_viewport_size({"width": 360, "height": 700})
    method.get_by_role("button", name="Remove…").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    dialog.get_by_role("button", name="Remove").click()
    expect(method).to_have_count(0)
    assert [each["method"] for each in rig.results()] == ["bright"]
