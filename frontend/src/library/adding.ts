import { api, call, type Job } from "../api/client";
import { upload } from "../api/upload";
import { ending } from "../state/jobs";
import { showReport } from "../state/library";
import { page, subject, update } from "../state/route";

export const fetchReport = (job: number) =>
  call(api.GET("/api/library/reports/{job}/", { params: { path: { job } } }));

export async function fillDetails(table: File): Promise<void> {
  const body = { upload: await upload(table, {}) };
  await reportOn(await call(api.POST("/api/library/details/", { body })));
}

/**
 * As a job ends, show its report or, if there is no more to tell, the one model that it added.
 * A user who has turned to something else finds the report in the tray.
 */
export async function reportOn(job: Job): Promise<void> {
  const { id, state } = await ending(job);
  if (state !== "succeeded") return;
  const report = await fetchReport(id);
  if (page.value !== "/library/" || subject.value || document.querySelector("dialog")) return;
  const remarks =
    report.known + report.without_crs + report.skipped.length + report.unmatched.length;
  if (report.added === 1 && remarks === 0) update({ model: report.models[0] });
  else showReport(id);
}
