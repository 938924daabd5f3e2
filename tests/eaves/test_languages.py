import pytest

from core.errors import EavesError
from eaves import languages


@pytest.fixture(autouse=True)
def catalogues(tmp_path, monkeypatch):
    """Brazilian Portuguese is compiled, and German is not."""
    for name in ("pt_BR/LC_MESSAGES/djangojs.mo", "de/LC_MESSAGES/djangojs.po"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)
    monkeypatch.delenv("EAVES_LANGUAGE", raising=False)


def test_english_comes_first_and_then_what_is_compiled():
    assert languages.offered_languages() == ["en", "pt-br"]


@pytest.mark.parametrize("spelling", ["pt-BR", "pt_BR"])
def test_a_set_language_is_the_only_one(monkeypatch, spelling):
    monkeypatch.setenv("EAVES_LANGUAGE", spelling)
    assert languages.offered_languages() == ["pt-br"]


def test_a_set_language_must_have_a_catalogue(monkeypatch):
    monkeypatch.setenv("EAVES_LANGUAGE", "de")
    with pytest.raises(EavesError, match="has no such language"):
        languages.offered_languages()
