import { useRef, useState } from "preact/hooks";
import { api, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { attempt } from "../state/notices";
import { offset, parameter, update } from "../state/route";
import type { TrainingSet } from "./trainings";

export type Suspect = Schemas["Suspect"];

type Answered = Suspect & { from: number };

export const PAGE_SUSPECTS = 48;
const NOT_FOUND = 404;

const pointedId = parameter("suspect");

/** A page of a set's suspects, of which one is `current`: the keys answer for that one. */
export function useSuspects(id: number) {
  const query = { limit: PAGE_SUSPECTS, offset: offset.value };
  const { value, error, loading } = useAnswer([id, query], async (signal) => {
    const params = { path: { id }, query };
    const [set, { results, next }] = await Promise.all([
      call(api.GET("/api/training-sets/{id}/", { ...byId(id), signal })),
      call(api.GET("/api/training-sets/{id}/suspects/", { params, signal })),
    ]);
    return { set, results, next };
  });
  const [latest, setLatest] = useState<TrainingSet>();
  const [answers, setAnswers] = useState<Record<number, boolean | null>>({});
  /** Each suspect as it was before it was answered, with the page that it is on. */
  const [answered, setAnswered] = useState<Answered[]>([]);
  const saving = useRef(Promise.resolve());

  const suspects = (value?.results ?? []).map((each) =>
    each.id in answers ? { ...each, is_building: answers[each.id] ?? null } : each,
  );
  const isOpen = ({ is_building }: Suspect) => is_building === null;
  const pointed = suspects.find((each) => String(each.id) === pointedId.value);
  const current = loading ? undefined : (pointed ?? suspects.find(isOpen));
  const point = (suspect?: Suspect) => update({ suspect: suspect?.id ?? null });
  /** The keys go on to the next page. The mouse, which may answer in any order, stays. */
  function pointAfter(suspect: Suspect, turnsPage: boolean) {
    const next = suspects.slice(suspects.indexOf(suspect) + 1).find(isOpen);
    point(next);
    if (!next && turnsPage && value?.next) update({ from: offset.value + PAGE_SUSPECTS });
  }

  /** It shows at once. Answers are sent in turn, and one that fails is taken back. */
  function save(suspect: Suspect, is_building: boolean | null) {
    const show = (answer: boolean | null) =>
      setAnswers((all) => ({ ...all, [suspect.id]: answer }));
    const body = { suspects: [suspect.id], is_building };
    const send = () =>
      call(api.POST("/api/training-sets/{id}/decide/", { ...byId(id), body })).then(
        setLatest,
        (failure) => {
          show(suspect.is_building);
          throw failure;
        },
      );
    show(is_building);
    saving.current = saving.current.then(() => attempt(send));
  }
  function decide(suspect: Suspect, isBuilding: boolean | null, byKey = false) {
    save(suspect, isBuilding);
    setAnswered([...answered, { ...suspect, from: offset.value }]);
    if (isBuilding !== null) pointAfter(suspect, byKey);
  }
  function undo(before: Answered) {
    save({ ...before, is_building: answers[before.id] ?? null }, before.is_building);
    setAnswered(answered.slice(0, -1));
    update({ suspect: before.id, from: before.from });
  }

  const last = answered.at(-1);
  return {
    set: latest ?? value?.set,
    suspects,
    current,
    point,
    decide,
    skip: () => current && pointAfter(current, true),
    undo: last && (() => undo(last)),
    error:
      error?.cause === NOT_FOUND
        ? t("That training set is not here. It may have been deleted.")
        : error?.message,
  };
}
