"""What any installed Eaves must do, however it was installed."""

import json
import subprocess
from contextlib import contextmanager

from tests import scenes, town
from tests.installed import Server, eventually
from tests.retrieval.descriptors.solids import BUILDINGS, save


class Installed:
    """An `eaves` program, and how its user starts it: in which folder, with which variables."""

    def __init__(self, program, folder, variables, **account):
        self.program, self.folder = program, folder
        self.how = {"cwd": folder, "env": variables, "text": True, **account}

    def call(self, *command, **variables):
        how = self.how | {"env": self.how["env"] | variables}
        return subprocess.run(list(map(str, command)), capture_output=True, timeout=1800, **how)

    def __call__(self, *arguments):
        result = self.call(self.program, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    @contextmanager
    def serving(self, **variables):
        how = self.how | {"env": self.how["env"] | variables}
        up = [self.program, "up", "--port=0"]
        with subprocess.Popen(up, stdout=subprocess.PIPE, **how) as process:
            try:
                server = Server(process, self.folder)
                server.sign_in()
                yield server
            finally:
                process.terminate()


def check_the_file_commands(eaves):
    town.write_register(eaves.folder / "register.gpkg")
    eaves("classify", "register.gpkg", "-o", "classified.gpkg")
    rows = town.read(eaves.folder / "classified.gpkg")[0]
    assert len(rows) == len(town.geometry())
    assert all(row["shape"] and row["use"] for row in rows)

    truth = scenes.write_scene(eaves.folder / "scene.tif")
    eaves("detect", "scene.tif", "-o", "detected.gpkg")
    assert len(truth) / 2 < len(town.read(eaves.folder / "detected.gpkg")[0]) < len(truth) * 2

    for name in ("shed", "church", "gate"):
        save(BUILDINGS[name][0], eaves.folder / "models" / f"{name}.glb")
    (found,) = json.loads(eaves("similar", "models/gate.glb", "--library=models", "--json"))
    assert found["matches"][0]["file"].endswith("gate.glb")


def add_a_layer(server, folder):
    town.write_register(folder / "layer.gpkg")
    server.call("/api/layers/", {"upload": server.upload(folder / "layer.gpkg")})
    eventually(
        lambda: any(each["classification"] for each in server.call("/api/layers/")["results"])
    )


def check_the_layer_is_served(server):
    (layer,) = server.call("/api/layers/")["results"]
    uses = server.call(f"/api/layers/{layer['id']}/summary/")["use"]
    assert sum(uses.values()) == len(town.geometry())
    pages = ("/", "/api/docs/", "/static/app/app.js", "/static/leaflet/leaflet.js")
    for page in (*pages, f"/api/layers/{layer['id']}/tiles/0/0/0.mvt"):
        server.open(page).close()
