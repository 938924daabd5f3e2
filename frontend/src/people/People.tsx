import { Link2, Pencil, UserPlus, UserX } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import { moment } from "../format";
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
          label={`Edit ${person.username}`}
          icon={Pencil}
          onClick={() => setEdited({ person })}
        />
        <IconButton
          label={`Make a link for ${person.username}`}
          icon={Link2}
          onClick={() => attempt(() => invite(person))}
        />
        <IconButton
          label={`Deactivate ${person.username}`}
          icon={UserX}
          onClick={() => setLeaving(person)}
        />
      </>
    ) : (
      <Button onClick={() => attempt(() => setActive(person, true).then(welcome))}>Activate</Button>
    );

  return (
    <section class="card layer" aria-label="People">
      <header>
        <h2>People</h2>
        <Button class="primary" icon={UserPlus} onClick={() => setEdited({})}>
          Add a person
        </Button>
      </header>
      <Problem>{people.error?.message}</Problem>
      <table>
        <thead>
          <tr>
            <th>Person</th>
            <th>Role</th>
            <th>Last signed in</th>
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
                  : "Deactivated"}
              </td>
              <td>{person.last_login ? moment(person.last_login) : "Never"}</td>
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
          title={`Deactivate ${leaving.username}?`}
          onClose={() => setLeaving(undefined)}
          action={{ label: "Deactivate", run: () => setActive(leaving, false).then(saved) }}
        >
          <p>
            They are signed out everywhere, and their password and tokens stop working for good.
            Their work stays, under their name. You can activate the account again.
          </p>
        </Dialog>
      )}
      {invitation && !edited && (
        <Secret
          title={`Send this link to ${invitation.username}`}
          label="Link"
          value={invitation.url}
          hint="There they choose a password. The link works once, within a day."
          onClose={() => setInvitation(undefined)}
        />
      )}
    </section>
  );
}

function detailsOf({ first_name, last_name, email }: Person): string {
  return [`${first_name} ${last_name}`.trim(), email].filter(Boolean).join(" · ");
}
