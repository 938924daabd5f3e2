import { type FunctionComponent, render } from "preact";
import { DataPage } from "./data/DataPage";
import { Importer } from "./data/Importer";
import { LibraryPage } from "./library/LibraryPage";
import { ReportDialog } from "./library/ReportDialog";
import { MapPage } from "./map/MapPage";
import { ModelsPage } from "./models/ModelsPage";
import { PeoplePage } from "./people/PeoplePage";
import { ReviewPage } from "./review/ReviewPage";
import { Header } from "./shell/Header";
import { JobTray } from "./shell/JobTray";
import { Notice } from "./shell/Notice";
import { allCollections, loadCollections } from "./state/collections";
import { followJobs } from "./state/jobs";
import { allLayers, loadLayers } from "./state/layers";
import { loadLibrary, reportedJob } from "./state/library";
import { attempt } from "./state/notices";
import { page } from "./state/route";
import { SummaryPage } from "./summary/SummaryPage";

const PAGES: Record<string, FunctionComponent> = {
  "/summary/": SummaryPage,
  "/review/": ReviewPage,
  "/data/": DataPage,
  "/library/": LibraryPage,
  "/models/": ModelsPage,
  "/people/": PeoplePage,
};

function App() {
  const Page = PAGES[page.value] ?? MapPage;
  return (
    <>
      <Header />
      {allLayers.value && allCollections.value && <Page />}
      {reportedJob.value && <ReportDialog job={reportedJob.value} />}
      <Importer />
      <JobTray />
      <Notice />
    </>
  );
}

void attempt(() => Promise.all([loadLayers(), loadCollections(), loadLibrary()]));
followJobs();
render(<App />, document.getElementById("app") as HTMLElement);
