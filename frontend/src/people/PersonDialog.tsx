import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { t } from "../i18n";
import { Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { type Person, ROLES } from "./roles";

interface Props {
  /** With none, it adds one. */
  person?: Person;
  onSaved(person: Person): unknown;
  onClose(): void;
}

export function PersonDialog({ person, onSaved, onClose }: Props) {
  const { username = "", first_name = "", last_name = "", email = "" } = person ?? {};
  const role = person?.role ?? "viewer";
  const [body, setBody] = useState({ username, first_name, last_name, email, role });
  const bind = (name: keyof typeof body) => ({
    value: body[name],
    onChange: (value: string) => setBody({ ...body, [name]: value }),
  });
  const run = () =>
    call(
      person
        ? api.PATCH("/api/people/{id}/", { ...byId(person.id), body })
        : api.POST("/api/people/", { body }),
    ).then(onSaved);
  return (
    <Dialog
      title={person ? t("Edit {username}", { username }) : t("Add a person")}
      onClose={onClose}
      action={{ label: person ? t("Save") : t("Add and make a link"), run }}
    >
      {!person && <Text label={t("Username")} required {...bind("username")} />}
      <div class="pairs">
        <Text label={t("First name")} {...bind("first_name")} />
        <Text label={t("Last name")} {...bind("last_name")} />
      </div>
      <Text
        label={t("Email")}
        hint={t("Optional. Single sign-on finds the account by it. Eaves sends no mail.")}
        {...bind("email")}
      />
      <Tabs label={t("Role")} options={ROLES} {...bind("role")} />
      <p class="muted">{ROLES.find(({ value }) => value === body.role)?.rights}</p>
    </Dialog>
  );
}
