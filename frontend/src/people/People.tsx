import { Link2, Pencil, UserPlus, UserX } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import { moment } from "../format";
import { t } from "../i18n";
import { Button, IconButton, Problem } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { attempt } from "../state/notices";
import { PersonDialog } from "./PersonDialog";
import { type Person, ROLES } from "./roles";
import { Secret } from "./Secret";

export function People({ revision, onChange }: { revision: number; onChange(): void }) {
  const people = useAnswer(revision, (signal) => call(api.GET("/api/people/", { signal })));
  const [edited, setEdited] = useState<{ person?: Person }>();
  const [leaving, setLeaving] = useState<Person>();
  const [invitation, setInvitation] = useState<{ username: string; url: string }>();

  async function invite({ id, username }: Person) {
    setInvitation({ username, ...(await call(api.POST("/api/people/{id}/invite/", byId(id)))) });
  }
  async function saved(person: Person) {
    if (person.username === config.user.name) return location.reload(); // Their rights may differ.
    onChange();
  }
  const welcome = (person: Person) => saved(person).then(() => invite(person));
  const setActive = ({ id }: Person, active: boolean) =>
    call(api.PATCH("/api/people/{id}/", { ...byId(id), body: { active } }));

  const actionsOn = (person: Person) =>
    person.active ? (
      <>
        <IconButton
          label={t("Edit {username}", { username: person.username })}
          icon={Pencil}
          onClick={() => setEdited({ person })}
        />
        <IconButton
          label={t("Make a link for {username}", { username: person.username })}
          icon={Link2}
          onClick={() => attempt(() => invite(person))}
        />
        <IconButton
          label={t("Deactivate {username}", { username: person.username })}
          icon={UserX}
          onClick={() => setLeaving(person)}
        />
      </>
    ) : (
      <Button onClick={() => attempt(() => setActive(person, true).then(welcome))}>
        {t("Activate")}
      </Button>
    );

  return (
    <section class="card layer" aria-label={t("People")}>
      <header>
        <h2>{t("People")}</h2>
        <Button class="primary" icon={UserPlus} onClick={() => setEdited({})}>
          {t("Add a person")}
        </Button>
      </header>
      <Problem>{people.error?.message}</Problem>
      <table>
        <thead>
          <tr>
            <th>{t("Person")}</th>
            <th>{t("Role")}</th>
            <th>{t("Last signed in")}</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {people.value?.map((person) => (
            <tr key={person.id} class={person.active ? "" : "muted"}>
              <td>
                <strong>{person.username}</strong>
                <small>{detailsOf(person)}</small>
              </td>
              <td>
                {person.active
                  ? ROLES.find(({ value }) => value === person.role)?.label
                  : t("Deactivated")}
              </td>
              <td>{person.last_login ? moment(person.last_login) : t("Never")}</td>
              <td>
                <div class="buttons">{actionsOn(person)}</div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {edited && (
        <PersonDialog
          {...edited}
          onSaved={edited.person ? saved : welcome}
          onClose={() => setEdited(undefined)}
        />
      )}
      {leaving && (
        <Dialog
          title={t("Deactivate {username}?", { username: leaving.username })}
          onClose={() => setLeaving(undefined)}
          action={{ label: t("Deactivate"), run: () => setActive(leaving, false).then(saved) }}
        >
          <p>
            {t(
              "They are signed out everywhere, and their password and tokens stop working for good. Their work stays, under their name. You can activate the account again.",
            )}
          </p>
        </Dialog>
      )}
      {invitation && !edited && (
        <Secret
          title={t("Send this link to {username}", { username: invitation.username })}
          label={t("Link")}
          value={invitation.url}
          hint={t("There they choose a password. The link works once, within a day.")}
          onClose={() => setInvitation(undefined)}
        />
      )}
    </section>
  );
}

function detailsOf({ first_name, last_name, email }: Person): string {
  return [`${first_name} ${last_name}`.trim(), email].filter(Boolean).join(" · ");
}
