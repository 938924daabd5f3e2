import { render } from "preact";
import { DataPage } from "./data/DataPage";
import { Importer } from "./data/Importer";
import { MapPage } from "./map/MapPage";
import { Header } from "./shell/Header";
import { JobTray } from "./shell/JobTray";
import { Notice } from "./shell/Notice";
import { allCollections, loadCollections } from "./state/collections";
import { followJobs } from "./state/jobs";
import { allLayers, loadLayers } from "./state/layers";
import { attempt } from "./state/notices";
import { page } from "./state/route";

function App() {
  return (
    <>
      <Header />
      {allLayers.value &&
        allCollections.value &&
        (page.value === "/data/" ? <DataPage /> : <MapPage />)}
      <Importer />
      <JobTray />
      <Notice />
    </>
  );
}

void attempt(() => Promise.all([loadLayers(), loadCollections()]));
followJobs();
render(<App />, document.getElementById("app") as HTMLElement);
