from netsbi.inference import cache
from netsbi.inference.cache import load_or_draw


def test_figures_are_drawn_again_only_for_other_data_or_another_matplotlib(monkeypatch):
    images = iter(["first", "second", "third"])

    def draw_figures():
        return {"posterior": next(images)}

    assert load_or_draw(draw_figures, b"1") == {"posterior": "first"}
    assert load_or_draw(draw_figures, b"1") == {"posterior": "first"}
    assert load_or_draw(draw_figures, b"2") == {"posterior": "second"}
    monkeypatch.setattr(cache, "version", lambda package: "99")
    assert load_or_draw(draw_figures, b"1") == {"posterior": "third"}
