import { Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import type { Chosen } from "../data/chosen";
import { FilePicker } from "../data/DropZone";
import { t } from "../i18n";
import { Problem, Progress } from "../shell/controls";
import { attempt } from "../state/notices";
import { parameter } from "../state/route";
import { DetectorSection } from "../training/DetectorSection";
import { SuspectsPage } from "../training/SuspectsPage";
import { Retraining } from "./Retraining";
import { TaskSection } from "./TaskSection";
import { openNewestAfter, revision } from "./versions";

const suspectsOf = parameter("suspects");

export function ModelsPage() {
  const set = Number(suspectsOf.value);
  return set && config.user.canEdit ? <SuspectsPage key={set} id={set} /> : <Tasks />;
}

function Tasks() {
  const { value: tasks, error } = useAnswer(revision.value, (signal) =>
    call(api.GET("/api/models/", { signal })),
  );
  return (
    <main class="page versions">
      <header>
        <h1>{t("Models")}</h1>
        {config.user.isAdministrator && <LoadModel />}
      </header>
      <Problem>{error?.message}</Problem>
      {tasks?.map((task) =>
        task.task === "detector" ? (
          <DetectorSection key={task.task} task={task} />
        ) : (
          <TaskSection key={task.task} task={task}>
            {task.task === "use" && <Retraining />}
          </TaskSection>
        ),
      )}
    </main>
  );
}

function LoadModel() {
  const [sent, setSent] = useState<number>();

  async function load({ file }: Chosen) {
    const id = await upload(file, { onProgress: (bytes) => setSent(bytes / file.size) });
    openNewestAfter(await call(api.POST("/api/versions/", { body: { upload: id } })));
  }

  return sent === undefined ? (
    <FilePicker
      class="button"
      single={[".zip"]}
      onPick={([chosen]) => chosen && attempt(() => load(chosen)).then(() => setSent(undefined))}
    >
      <Upload size={16} aria-hidden />
      {t("Load a model")}
    </FilePicker>
  ) : (
    <Progress label={t("Uploading")} done={sent} />
  );
}
