import subprocess
import sys

WRITE_A_COMPRESSED_GEOTIFF = """
import core, pyarrow, numpy, rasterio
for _ in range(5):
    with rasterio.open("a.tif", "w", "GTiff", 512, 512, 3, dtype="uint8", compress="deflate") as f:
        f.write(numpy.ones((3, 512, 512), "uint8"))
"""


def test_gdal_can_compress_after_pyarrow_has_loaded(tmp_path):
    command = [sys.executable, "-c", WRITE_A_COMPRESSED_GEOTIFF]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
