"""No GML, KML or DXF file leads to another file or an address, or leaves anything beside itself."""

import ctypes
import os
from contextlib import suppress

import pyogrio
import pytest

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from core.errors import EavesError
from tests.buildings.formats.samples import (
    dxf,
    entity,
    gml,
    gml_feature,
    gml_polygon,
    kml,
    placemark,
    polyline,
    square,
)

IN_OPEN = 0x20
VIRTUAL = """<OGRVRTDataSource><OGRVRTLayer name="private">
    <SrcDataSource>@</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>""".replace("\n", "")
DESCRIBE = "service=WFS&amp;version=2.0.0&amp;request=DescribeFeatureType&amp;typeName=bu:Building"
XREF = [(0, "BLOCK"), (2, "other"), (70, 4), (1, "@"), (0, "ENDBLK")]
LINK = "<NetworkLink><Link><href>@</href></Link></NetworkLink>"
# Each has `@` where it names the other file or address. Beside it is whether it is read.
DOCUMENTS = {
    "schema.gml": (gml(attributes='xsi:schemaLocation="b @"'), True),
    "wfs.gml": (
        gml(attributes=f'xsi:schemaLocation="b @?{DESCRIBE}"'),
        True,
    ),
    "dtd.gml": ('<!DOCTYPE a SYSTEM "@">' + gml(), True),
    "entity.gml": (
        '<!DOCTYPE a [<!ENTITY e SYSTEM "@">]>' + gml(gml_feature(more="<n>&e;</n>")),
        False,
    ),
    "parameter.kml": ('<!DOCTYPE a [<!ENTITY % e SYSTEM "@">%e;]>' + kml(), False),
    "include.gml": (gml(gml_feature(more='<xi:include href="@"/>')), True),
    "xlink.gml": (
        gml(
            gml_feature(),
            gml_feature(
                '<gml:MultiSurface><gml:surfaceMember xlink:href="@#a"/></gml:MultiSurface>'
            ),
        ),
        True,
    ),
    "srs.gml": (gml(gml_feature(gml_polygon(srs="@"))), False),
    "init.gml": (gml(gml_feature(gml_polygon(srs="+init=@:1"))), False),
    "virtual.gml": (f"<!--{VIRTUAL}-->{gml()}", True),
    "link.kml": (kml(LINK, placemark("<styleUrl>@#a</styleUrl>"), placemark()), True),
    "only-link.kml": (kml(LINK), False),
    "xref.dxf": (dxf(entity("INSERT", "0", (2, "other")), polyline(square()), blocks=[XREF]), True),
    "virtual.dxf": (f"999\n{VIRTUAL}\n{dxf(polyline(square()))}", True),
    "only-virtual.dxf": (f"{VIRTUAL}<!--\n\n0\nEOF\n-->", False),
}


@pytest.fixture
def private(tmp_path, by_gdal):
    """Files that must stay shut, and a function that asks the kernel whether any was opened."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "inotify_init1"):
        pytest.skip("Only Linux has inotify.")
    files = [by_gdal("private.gpkg"), tmp_path / "upload.gfs", tmp_path / "upload.xsd"]
    events = libc.inotify_init1(os.O_NONBLOCK)
    for file in files:
        file.touch()
        libc.inotify_add_watch(events, bytes(file), IN_OPEN)

    def was_opened():
        with suppress(BlockingIOError):
            return bool(os.read(events, 4096))
        return False

    yield files[0], was_opened
    os.close(events)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_reference_is_not_followed(tmp_path, listener, private, name):
    (secret, was_opened), (text, is_read) = private, DOCUMENTS[name]
    path = (tmp_path / name).with_stem("upload")
    options = ReadOptions(crs="27700" if name.endswith(".dxf") else "")
    before = {*tmp_path.iterdir(), path}
    for target in (str(secret), f"{listener.url}/a", f"/vsicurl/{listener.url}/a.gpkg"):
        path.write_text(text.replace("@", target))
        if is_read:
            assert len(read_footprints(path, options)) == 1
        else:
            with pytest.raises(EavesError):
                read_footprints(path, options)
    assert (listener.requests, was_opened(), set(tmp_path.iterdir())) == ([], False, before)


def test_gdal_alone_would_follow_them_and_be_seen(tmp_path, listener, private):
    (secret, was_opened), path = private, tmp_path / "upload.dxf"
    for target in (str(secret), f"/vsicurl/{listener.url}/seen.gpkg"):
        path.write_text(DOCUMENTS["only-virtual.dxf"][0].replace("@", target))
        with suppress(RuntimeError):
            pyogrio.read_info(path)
    assert was_opened()
    assert listener.requests
