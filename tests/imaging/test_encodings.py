from appliance.pipeline import Analyser
from benchmarks.bench import read_pixels
from benchmarks.topics.encodings import changes


def test_a_real_field_gives_its_count_however_it_is_saved(shared_data):
    field = read_pixels(min((shared_data / "hemocytometer-trypan-insect" / "images").iterdir()))
    assert [each.what for each in changes(Analyser("hemocytometer"), [field]) if each.verdict != "met"] == []
