from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EavesError, LimitError
from core.versions import archives


def zipped(*names):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, name * 10)
    return file


@pytest.mark.parametrize("prefix", ["", "model/", "Downloads\\model\\", "../"])
def test_only_the_card_and_the_weights_beside_it_are_taken(tmp_path, prefix):
    names = ["card.json", "trees.txt", "weights.pkl", "._trees.txt", "old/trees.txt"]
    archives.unpack(zipped(*(prefix + name for name in names), "__MACOSX/._card.json"), tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["card.json", "trees.txt"]
    assert (tmp_path / "trees.txt").read_text() == f"{prefix}trees.txt" * 10


def test_no_model_two_models_or_too_much(tmp_path, monkeypatch):
    with pytest.raises(EavesError, match="holds 0"):
        archives.unpack(zipped("buildings.shp"), tmp_path)
    with pytest.raises(EavesError, match="holds 2"):
        archives.unpack(zipped("a/card.json", "b/card.json"), tmp_path)
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(LimitError):
        archives.unpack(zipped("card.json", "trees.txt"), tmp_path)
    assert not list(tmp_path.iterdir())


@given(st.integers(0, 230), st.integers(0, 255))
def test_a_damaged_zip_gives_the_right_bytes_or_a_plain_error(at, byte):
    content = bytearray(zipped("card.json", "trees.txt").getvalue())
    content[at] = byte
    with TemporaryDirectory() as folder, suppress(EavesError):
        archives.unpack(BytesIO(content), Path(folder))
        assert Path(folder, "card.json").read_text() == "card.json" * 10
